//! Seeded tag soup.

use fastrand::Rng;

const COMMON: &str = "a b i p div span table tr td li ul font nobr em h1 h2 form button";
const RARE: &str = "html head body frameset frame title meta link base template caption colgroup col tbody thead tfoot th \
    select option optgroup hr br img image input keygen dl dd dt ol pre listing object applet marquee ruby rb rt rp rtc \
    svg math mi mtext mglyph annotation-xml foreignObject desc path clippath center address search dialog noscript \
    my-tag fb:like DIV A x\\y é";
const RAW: &str = "script style textarea title xmp iframe noembed noframes";
const ATTRIBUTES: &[&str] = &[
    " id=a",
    " id='b'",
    " class=\"x y\"",
    " CLASS=z",
    " color=red",
    " type=hidden",
    " encoding=text/html",
    " viewbox='0 1'",
    " xlink:href=#a",
    " xml:lang=en",
    " xmlns=u",
    " xmlns='http://www.w3.org/2000/svg'",
    " _xmlns=1",
    " xmlns:fb='a b'",
    " xmlns:o=u:v",
    " o:p=1",
    " @click=f()",
    " :a=b",
    " 1",
    " a\"b",
    " =c",
    " href='?a=1&copy=2&amp;b'",
    " title='\n\t\\n<\0'",
    " checked",
    "/",
];
const TEXT: &[&str] = &[
    "x",
    "some words ",
    " ",
    "\n",
    "\r\n",
    "\t",
    "é€😀",
    "&amp;",
    "&notit;",
    "&#x80;",
    "&#0;",
    "&#13;",
    "&",
    "<",
    "< ",
    "\0",
    "\x0C",
    "\x01",
    "\u{FFFE}",
    "\\n",
    "]]>",
    "-->",
    "<!--",
    "<!-- a--b- -->",
    "<!-->",
    "<?page a 1 html?>",
    "\n?page a 1 html\n",
    "</>",
    "</ x>",
    "<![CDATA[c<]]>",
    "<!DOCTYPE html>",
    "<!doctype x public 'a\"b'>",
];

/// A page of up to `tokens` tokens. Names in `avoided` are not used.
pub fn soup(seed: u64, tokens: usize, avoided: &[&str]) -> String {
    let rng = &mut Rng::with_seed(seed);
    let pick = |rng: &mut Rng, names: &'static str| {
        rng.choice(names.split(' ').filter(|name| !avoided.contains(name)).collect::<Vec<_>>()).unwrap()
    };
    // A small cast makes the same elements meet again.
    let cast: Vec<_> = (0..8).map(|index| pick(rng, if index < 4 { COMMON } else { RARE })).collect();
    let mut page = String::new();
    for _ in 0..rng.usize(1..=tokens) {
        let name = match rng.u8(..10) {
            0..6 => rng.choice(&cast).unwrap(),
            6..9 => pick(rng, COMMON),
            _ => pick(rng, RARE),
        };
        let text = rng.choice(TEXT).filter(|text| !avoided.contains(text)).unwrap_or(&"x");
        match rng.u8(..40) {
            0..18 => {
                let attributes: String =
                    (0..rng.u8(..6).saturating_sub(3)).map(|_| *rng.choice(ATTRIBUTES).unwrap()).collect();
                page += &format!("<{name}{attributes}>");
            }
            18..28 => page += &format!("</{name}>"),
            28 => page += &format!("<{0}>{text}<{name}>{1}</{0}>", pick(rng, RAW), rng.choice(TEXT).unwrap()),
            _ if *text == "<!--" && rng.u8(..8) > 0 => {}
            _ => page += text,
        }
    }
    page
}
