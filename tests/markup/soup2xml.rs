//! Well-formed output, and TagSoup's flags.

use std::fs;

use crate::support::{Scratch, run};
use crate::{body, pages, parse};

#[test]
fn a_whole_document() {
    let expected = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
        <html lang=\"en\" xmlns=\"http://www.w3.org/1999/xhtml\"><head></head><body><p>a<br/>😀 &amp; &lt;</p></body></html>\n";
    assert_eq!(
        run::<&str>("soup2xml", &[], "<!doctype html><!--c--><HTML LANG=en><p>a<br>&#x1F600; & <").ok(),
        expected
    );
}

#[test]
fn foreign_content_has_its_namespaces() {
    let xml = run::<&str>("soup2xml", &[], "<svg viewbox=1><use xlink:href=a /><foreignobject><p><math><mi>").ok();
    let document = parse(&xml);
    let find = |name| document.descendants().find(|node| node.tag_name().name() == name).unwrap();
    assert_eq!(find("foreignObject").tag_name().namespace(), Some("http://www.w3.org/2000/svg"));
    assert_eq!(find("p").tag_name().namespace(), Some("http://www.w3.org/1999/xhtml"));
    assert_eq!(find("mi").tag_name().namespace(), Some("http://www.w3.org/1998/Math/MathML"));
    assert_eq!(find("use").attribute(("http://www.w3.org/1999/xlink", "href")), Some("a"));
    assert_eq!(find("svg").attribute("viewBox"), Some("1"));
}

#[test]
fn what_xml_cannot_hold_is_made_legal() {
    let cases = [
        ("<p @click=a :b 1c>", "<p U000040click=\"a\" U00003Ab=\"\" U000031c=\"\"></p>"),
        ("<a😀>", "<aU01F600></aU01F600>"),
        ("<fb:like>", "<fb:like xmlns:fb=\"urn:x-prefix:fb\"></fb:like>"),
        ("<p xmlns:o='u v'><o:p>", "<p xmlns:o=\"u%20v\"><o:p></o:p></p>"),
        ("<p xmlns:a=u:u xmlns:b=u:u a:x=1 b:x=2>", "<p xmlns:a=\"u:u\" xmlns:b=\"u:u\" a:x=\"1\" b:x_1=\"2\"></p>"),
        ("<p xmlns:a='' xmlns=b>", "<p xmlnsU00003Aa=\"\"></p>"),
        ("<p title='\n\t\x01'>\x0C\u{FFFF}]]>&#13;", "<p title=\"&#10;&#9;\u{FFFD}\"> \u{FFFD}]]&gt;&#13;</p>"),
        ("<p><!--a---b--->", "<p><!--a- - -b- --></p>"),
    ];
    for (html, xml) in cases {
        assert_eq!(body(&["--lexical"], html), xml);
    }
}

#[test]
fn flags_for_names_and_bogons() {
    let html = "<p xml:lang=en><x:y a:b=c>in</x:y><section>s";
    assert_eq!(
        body(&["--nons"], html),
        "<p xml:lang=\"en\"><y xmlns:a=\"urn:x-prefix:a\" a:b=\"c\">in</y></p><section>s</section>"
    );
    assert_eq!(body(&["--nocolons"], html), "<p xml_lang=\"en\"><x_y a_b=\"c\">in</x_y></p><section>s</section>");
    assert!(!run("soup2xml", &["--nons"], "<svg xmlns=a><g>").ok().contains("xmlns"));

    let html = "<odd><time>t</time><svg><g/></svg></odd>";
    let inner = "<time>t</time><svg><g/></svg>";
    assert_eq!(body(&["--nons", "--nobogons"], html), inner);
    assert_eq!(body(&["--nons", "--emptybogons"], html), format!("<odd></odd>{inner}"));
    assert_eq!(body(&["--nons", "--emptybogons", "--any"], html), format!("<odd>{inner}</odd>"));
}

#[test]
fn flags_for_parsing() {
    assert_eq!(body(&[], "<p><b>a</p>b"), "<p><b>a</b></p><b>b</b>");
    assert_eq!(body(&["--norestart"], "<p><b>a</p>b"), "<p><b>a</b></p>b");
    assert_eq!(body(&["--nocdata"], "<p><script>a<b>&lt;</script>c"), "<p><script>a<b>&lt;</b></script>c</p>");
    assert_eq!(
        body(&["--nodefaults", "--norootbogons", "--ignorable", "--reuse"], "<ul> <li><a>"),
        "<ul> <li><a></a></li></ul>"
    );
    assert_eq!(body(&["--pyxin"], "-\\n\n(body\n-a\n)body\n"), "a");
    assert_eq!(run("soup2xml", &["--pyx"], "<p>a").ok(), run::<&str>("pyx", &[], "<p>a").ok());
}

#[test]
fn flags_for_the_prolog() {
    let prolog = |flags: &[&str], html| {
        let xml = run("soup2xml", &[&["--omit-xml-declaration"], flags].concat(), html).ok();
        xml[..xml.find("<html").unwrap()].to_owned()
    };
    let html = "<!DOCTYPE html PUBLIC 'p' 's'><!--c-->";
    assert_eq!(prolog(&[], html), "");
    assert_eq!(prolog(&["--lexical"], html), "<!DOCTYPE html PUBLIC \"p\" \"s\">\n<!--c-->");
    assert_eq!(prolog(&["--lexical", "--doctype-system=t"], html), "<!DOCTYPE html PUBLIC \"p\" \"t\">\n<!--c-->");
    assert_eq!(prolog(&["--doctype-system=\"t"], html), "<!DOCTYPE html SYSTEM \"%22t\">\n");
    assert_eq!(prolog(&["--doctype-public=q"], ""), "<!DOCTYPE html PUBLIC \"q\" \"\">\n");
}

#[test]
fn html_output() {
    let html = "<html><head><script>a<b</script></head><body><pre>\n\n&nbsp;&lt;</pre><br @x=\"&quot;\"></body></html>";
    assert_eq!(run("soup2xml", &["--html"], html).ok(), html);
    assert!(
        run("soup2xml", &["--method=html"], html)
            .ok()
            .starts_with("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<html xmlns=")
    );
    let from_xml = run("soup2xml", &["--html", "--from=xml"], "<script>&lt;/script>x</script>").ok();
    assert_eq!(from_xml, "<script><\\/script>x</script>");
}

#[test]
fn output_encodings() {
    let encode = |label: &str| run("soup2xml", &[format!("--output-encoding={label}")], "<aé>é€😀").stdout;
    let holds = |bytes: &[u8], part: &[u8]| memchr::memmem::find(bytes, part).is_some();
    assert!(holds(&encode("us-ascii"), b"<aU0000E9>&#233;&#8364;&#128512;"));
    assert!(holds(&encode("latin1"), b"encoding=\"ISO-8859-1\"") && holds(&encode("latin1"), b"\xE9&#8364;"));
    assert!(holds(&encode("windows-1252"), b"\xE9\x80&#128512;"));
    assert!(encode("utf-16").starts_with(b"\xFF\xFE<\0?\0"));
}

#[test]
fn side_files_never_replace_an_input() {
    let scratch = Scratch::new();
    let inputs = [scratch.file("a.html", "one"), scratch.file("a.xhtml", "<p>two</p>"), scratch.file("b.d/c", "three")];
    assert_eq!(run("soup2xml", &[&["--files".to_owned()], &inputs[..]].concat(), "").ok(), "");
    for (name, text) in [("a.xhtml", "two"), ("a.xhtml_", "one"), ("a.xhtml__", "two"), ("b.d/c.xhtml", "three")] {
        assert_eq!(crate::text_of(&fs::read_to_string(scratch.path(name)).unwrap()), text);
    }
}

#[test]
fn several_pages_make_one_document() {
    let scratch = Scratch::new();
    let page = scratch.file("a.html", "<!doctype html>a");
    assert_eq!(pages(&run("soup2xml", &["--lexical", &page, &page], "").ok()).len(), 2);
    assert_eq!(
        pages(&run("soup2xml", &["--pages", "--base", "http://example.org/?a&b"], "x").ok()),
        [("http://example.org/?a&b".into(), "x".into())]
    );
    let pyx = run("pyx", &[&page], "").ok();
    assert_eq!(pages(&run::<&str>("soup2xml", &[], pyx.repeat(2)).ok()).len(), 2);
}
