//! `soupfix`: its rules, the bytes that it leaves alone, and its agreement with `html2rdf`.

use encoding_rs::{Encoding, ISO_2022_JP, SHIFT_JIS, WINDOWS_1251};
use serde_json::Value;

use crate::support::{Scratch, run};
use crate::{cases, html2rdf, rdf, script};

const OG: &str = r#" xmlns:og="http://ogp.me/ns#""#;

/// The mended page, after making sure that a second run leaves it as it is.
#[track_caller]
fn fix(arguments: &[&str], page: impl AsRef<[u8]>) -> Vec<u8> {
    let outcome = run("soupfix", arguments, page);
    assert!(outcome.status == 0 && !outcome.stderr.contains("unapplied"), "{}", outcome.stderr);
    assert!(run("soupfix", arguments, &outcome.stdout).stdout == outcome.stdout, "a second run changes the page");
    outcome.stdout
}

/// Asserts that `page` becomes `expected`, and that `--strict` then finds what mending finds.
#[track_caller]
fn assert_fixes(page: &str, expected: &str) {
    assert_eq!(String::from_utf8(fix(&[], page)).unwrap(), expected);
    assert_agreement(page.as_bytes(), expected.as_bytes());
}

#[track_caller]
fn assert_agreement(page: &[u8], fixed: &[u8]) {
    let [mended, strict] =
        [html2rdf(&[], page), html2rdf(&["--strict"], fixed)].map(|it| rdf::parse_lines(it.stdout).unwrap());
    rdf::isomorphic(&strict, &mended).unwrap_or_else(|why| panic!("{why}{}", String::from_utf8_lossy(fixed)));
}

fn findings(arguments: &[&str], page: &str) -> Vec<String> {
    let outcome = run("soupfix", &[&["--check", "--to", "jsonl"], arguments].concat(), page);
    assert_eq!(outcome.status, i32::from(!outcome.stdout.is_empty()), "{}", outcome.stderr);
    outcome.text().lines().map(|line| line.parse::<Value>().unwrap()["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_missing_prefix_is_declared_on_the_outermost_tag() {
    let title = "\n  The title is <span property=\"dcterms:title\">Dry Walls</span>.\n</div>";
    assert_fixes(&format!("<div>{title}"), &format!("<div xmlns:dcterms=\"http://purl.org/dc/terms/\">{title}"));
    let late = "<p>text<meta property=\"og:title fb:admins\" content=x><meta property=og:type content=y>";
    assert_fixes(
        &format!("<!DOCTYPE html>\n<HTML\n  lang='en'  >{late}"),
        &format!("<!DOCTYPE html>\n<HTML\n  lang='en'{OG} xmlns:fb=\"http://ogp.me/ns/fb#\"  >{late}"),
    );
    let meta = "<meta property=og:title content=x>";
    assert_fixes(&format!("<!DOCTYPE html>\n{meta}"), &format!("<!DOCTYPE html>\n<html{OG}>{meta}"));
    assert_fixes(&format!("text <p>{meta}</p><p a=>{meta}"), &format!("text <p{OG}>{meta}</p><p{OG} a=>{meta}"));
}

#[test]
fn each_rule_mends_only_the_bytes_that_are_wrong() {
    for (page, expected) in [
        (
            "<html prefix='og: http://ogp.me/ns#'><meta  NAME = 'og:title'\ncontent=x />",
            "<html prefix='og: http://ogp.me/ns#'><meta  property = 'og:title'\ncontent=x />",
        ),
        (
            "<p prefix='a: http://e.org/  foaf: http://xmlns.com/foaf/0.1' property=foaf:name>x",
            "<p prefix='a: http://e.org/  foaf: http://xmlns.com/foaf/0.1/' property=foaf:name>x",
        ),
        (
            "<p xmlns:dc=http://purl.org/dc/term/ property=dc:title>x",
            "<p xmlns:dc=\"http://purl.org/dc/terms/\" property=dc:title>x",
        ),
        ("<p vocab='http://schema.org' typeof=Thing>", "<p vocab='http://schema.org/' typeof=Thing>"),
        ("<p itemscope itemtype='http://www.schema.org/Thing'>", "<p itemscope itemtype='http://schema.org/Thing'>"),
        (
            "<p about=\"my book?a&amp;b\" property=http://e.org/p lang=en_US>x",
            "<p about=\"my%20book?a&amp;b\" property=http://e.org/p lang=\"en-US\">x",
        ),
        (
            "<p itemscope><a itemprop=u href='a|b'></a><a href='a|b'></a>",
            "<p itemscope><a itemprop=u href='a%7Cb'></a><a href='a|b'></a>",
        ),
        ("<p itemprop=a itemscope itemprop=b><i itemprop=c>x", "<p itemscope><i itemprop=c>x"),
        (
            "<script type=application/ld+json>\r\n{\r\n \"@context\": \"http:\\/\\/www.schema.org\",\r\n \"name\": \"x\",\r\n}\r\n</script>",
            "<script type=application/ld+json>\r\n{\r\n \"@context\": \"http://schema.org/\",\r\n \"name\": \"x\"\r\n}\r\n</script>",
        ),
    ] {
        assert_fixes(page, expected);
    }
}

#[test]
fn a_prefix_attribute_is_made_to_count_in_rdfa_1_0() {
    let page = |more: &str| format!("<html version='XHTML+RDFa 1.0' prefix='e: http://e.org/'{more}><p property=e:p>x");
    assert_fixes(&page(""), &page(" xmlns:e=\"http://e.org/\""));
    assert!(html2rdf(&[], page("")).ok().contains("<http://e.org/p>"));
}

#[test]
fn xhtml_stays_well_formed() {
    let page = |attributes: &str, json: &str| {
        format!(
            "<?xml version=\"1.0\"?>\n<html xmlns=\"http://www.w3.org/1999/xhtml\"{attributes}><head><title/>\
            <meta property=\"og:title\" content=\"x\"/><script type=\"application/ld+json\">{json}</script></head></html>"
        )
    };
    assert_fixes(
        &page("", r#"<![CDATA[{"http://e.org/p":"a<b&c",}]]>"#),
        &page(OG, r#"{"http://e.org/p":"a\u003cb\u0026c"}"#),
    );
}

#[test]
fn a_sound_page_has_no_findings_and_does_not_change() {
    let page = r#"<!DOCTYPE html><html prefix="og: http://ogp.me/ns#" lang=en-GB xmlns:xsd="http://www.w3.org/2001/XMLSchema">
        <meta property=og:title content=x><meta name=twitter:card content=summary><link rel=stylesheet href="a b.css">
        <script type=application/ld+json>{"@context":"https://schema.org","a":"// b,]"}</script>
        <b id=early itemprop=a></b><p itemscope itemtype=https://schema.org/Thing itemref="early late"></p>
        <div id=late><b itemprop=b></b></div><p about="[og:a]" resource=_:b typeof="urn:x:y"><!-- <p property=dc:x> -->"#;
    assert_eq!(findings(&[], page), [""; 0]);
    assert_eq!(fix(&[], page), page.as_bytes());
}

#[test]
fn the_encoding_and_every_other_byte_stay() {
    let page = |label: &str, html: &str, name: &str, tag: &str| {
        format!(
            "<!-- Пример -->\r\n<html{html}><meta charset={label}>\r<p title=\"Да\">Чай<meta content=\"Чай\" {name}=og:title lang='{tag}'>\n"
        )
    };
    let (broken, mended) = (|label| page(label, "", "name", "ru_RU"), |label| page(label, OG, "property", "ru-RU"));
    let legacy: [&Encoding; 3] = [WINDOWS_1251, SHIFT_JIS, ISO_2022_JP];
    for encoding in legacy {
        assert_eq!(fix(&[], encoding.encode(&broken(encoding.name())).0), *encoding.encode(&mended(encoding.name())).0);
    }
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let encode = |text: String| {
            format!("\u{FEFF}<!--\u{3C3C}\u{A0A}-->{text}").encode_utf16().flat_map(to_bytes).collect::<Vec<_>>()
        };
        assert_eq!(fix(&[], encode(broken("utf-16"))), encode(mended("utf-16")));
    }
    let damaged = |text: String| [b"\xEF\xBB\xBF<!--\xFF\xE2\x82-->", text.as_bytes(), b"\xC3"].concat();
    assert_eq!(fix(&[], damaged(broken("utf-8"))), damaged(mended("utf-8")));
}

#[test]
fn evidence_at_the_end_of_a_large_page_mends_its_start() {
    let filler = format!("<p lang=en_GB>{}</p>\r\n", "é moss ".repeat(500)).repeat(1200);
    let page = format!("<html>{filler}<meta name=og:title content=x>");
    let expected = format!("<html{OG}>{}<meta property=og:title content=x>", filler.replace("en_GB", "\"en-GB\""));
    assert!(run("soupfix", &["--window", "256K"], page).ok() == expected);
}

#[test]
fn the_messy_pages_agree_with_html2rdf_once_mended() {
    for (page, _) in cases() {
        assert_agreement(&page, &fix(&[], &page));
    }
}

#[test]
fn check_prints_a_line_for_each_finding_and_fails() {
    let scratch = Scratch::new();
    let path = scratch
        .file("a.html", "<html>\r\n é<meta name=\"og:title\" content=x>\n<b property=\"zz:a\" itemprop=\"x\ny\">");
    let outcome = run("soupfix", &["--check", &path], "");
    let expected = [
        "2:3: error meta-name-misuse: name=\"og:title\" should be property=\"og:title\"",
        "2:3: error missing-opengraph-namespace: the OpenGraph prefix \"og\" is not declared",
        "3:1: warning unknown-prefix: the prefix \"zz\" is neither declared nor well known",
        "3:1: warning itemprop-outside-item: itemprop=\"x\\ny\" lies outside any item",
    ];
    assert_eq!(outcome.text(), expected.map(|line| format!("{path}:{line}\n")).concat());
    assert_eq!((outcome.status, outcome.stderr.lines().count()), (1, 1));
}

#[test]
fn rules_can_be_listed_picked_and_skipped() {
    let page = "<p itemscope about='a b' property=dc:title><i itemtype=http://e.org/A>";
    assert_eq!(findings(&[], page), ["missing-prefix", "about-not-iri", "itemtype-without-itemscope"]);
    assert_eq!(findings(&["--skip", "missing-prefix,about-not-uri-rule"], page), ["itemtype-without-itemscope"]);
    let only = ["--rule", "missing-itemscope-value"];
    assert_eq!(fix(&only, page), page.replace("itemscope", "itemscope=\"itemscope\"").as_bytes());
    assert_eq!(run("soupfix", &["--list-rules"], "").ok().lines().count(), 15);
    assert_eq!(run("soupfix", &["--rule", "nonsense"], "").status, 2);
}

#[test]
fn iris_in_json_ld_are_mended_and_other_strings_are_not() {
    let page = |space: &str| {
        let json = format!(
            r#"{{"@context":"http://schema.org","@id":"/a{space}b","sameAs":[{{"name":"c \"d"}},"/e{space}f"],"name":"g h"}}"#
        );
        format!("<script type=application/ld+json>{json}</script>")
    };
    assert_fixes(&page(" "), &page("%20"));
    assert_eq!(findings(&[], &page(" ")), ["malformed-iri"]);
}

#[test]
fn strict_mode_writes_the_page_as_it_was_and_fails() {
    let outcome = run("soupfix", &["--strict"], "<p lang=en_US>");
    assert_eq!((outcome.status, outcome.text()), (1, "<p lang=en_US>"));
}

#[test]
fn what_cannot_be_written_back_is_refused() {
    let outcome = run("soupfix", &[""; 0], run("pyx", &[""; 0], "<p>x").stdout);
    assert!(outcome.status == 1 && outcome.stdout.is_empty() && outcome.stderr.contains("PYX"));
    let scratch = Scratch::new();
    let files = [scratch.file("a.html", "<p>a"), scratch.file("b.html", "<p>b")];
    let refused = run("soupfix", &files, "");
    assert!(refused.status == 2 && refused.stdout.is_empty() && refused.stderr.contains("-0"));
    assert_eq!(run("soupfix", &["-0", &files[0], &files[1]], "").ok(), "<p>a\0<p>b\0");
}

#[test]
fn a_fix_lands_on_its_own_tag_and_not_on_one_that_shares_its_place() {
    for (page, expected) in [
        ("<i lang=de_DE><html lang=en_GB>", "<html lang=\"en-GB\"><i lang=\"de-DE\"><html lang=en_GB>"),
        ("<i></i><body lang=en_GB>", "<body lang=\"en-GB\"><i></i><body lang=en_GB>"),
        ("<p><b lang=en_GB></p><b>x", "<p><b lang=\"en-GB\"></p><b>x"),
        ("<image lang=en_GB>", "<image lang=\"en-GB\">"),
        ("<meta lang=en_GB><p property=og:a>", &format!("<meta lang=\"en-GB\"><p property=og:a{OG}>")),
    ] {
        assert_fixes(page, expected);
    }
}

#[test]
fn a_second_run_changes_no_random_soup() {
    let split = |list: &'static str| list.split('|').collect::<Vec<_>>();
    let tags = split("html|body|head|p|a|b|f|noscript|template|table|td|svg|select|meta|link|script|frameset|image");
    let attributes = split(
        "|||xml:lang=tp\"|lang=en_US|property=dc:a|name=og:t content=x|about='a b'|about='dc:a b'|itemscope itemprop=b|\
        itemref=i|id=i|rel=fb:x|xmlns:og=http://ogp.me|prefix='x: http://x/'|vocab=schema.org|version='RDFa 1.0'|a=|/",
    );
    let others =
        split("</>|<!>|<!DOCTYPE html>|x| |\r|<|<script type=text/ld+json>{'@type':'Event',url:'a b'}</script>");
    let mut random = fastrand::Rng::with_seed(5);
    let mut pages = String::new();
    for _ in 0..4000 {
        for _ in 0..random.usize(1..8) {
            let [tag, first, second, other] =
                [&tags, &attributes, &attributes, &others].map(|it| it[random.usize(..it.len())]);
            pages += &match random.usize(..5) {
                0 => other.to_owned(),
                1 => format!("</{tag}>"),
                _ => format!("<{tag} {first} {second}>"),
            };
        }
        pages += "<br>\0";
    }
    let once = run("soupfix", &["--from", "html0"], &pages).ok();
    let twice = run("soupfix", &["--from", "html0"], &once).ok();
    assert!(once.len() > pages.len());
    assert_eq!(once.split('\0').zip(twice.split('\0')).find(|(once, twice)| once != twice), None);
}

#[test]
fn json_ld_is_made_to_say_what_it_is() {
    let event = |context: &str| format!(r#"{{{context}"@type":"Event","name":"Fair"}}"#);
    let page = |media_type: &str, context: &str| {
        format!("<script type='{media_type}'>[{0},{{\"@graph\":[{0}]}}]</script>", event(context))
    };
    assert_fixes(&page("application/json+ld", ""), &page("application/ld+json", r#""@context":"http://schema.org/","#));
}

#[test]
fn what_is_too_large_to_mend_is_named_and_the_rest_is_mended() {
    let attributes: String = (0..256).map(|n| format!(" a{n}")).collect();
    for large in [format!("<p lang=en_US{attributes}>"), script(&format!("{{\"a\":\"{}\",}}", "x".repeat(2 << 20)))] {
        let outcome = run("soupfix", &[""; 0], format!("{large}<p lang='de_DE'>"));
        assert!(outcome.stderr.contains("1 fix-limit"), "{}", outcome.stderr);
        assert!(outcome.ok() == format!("{large}<p lang='de-DE'>"));
    }
}

#[test]
fn a_url_template_is_neither_mended_nor_encoded() {
    let page = r#"<script type=application/ld+json>{"@context":"http://schema.org/","@type":"SearchAction",
        "target":"https://example.org/?s={terms}"}</script>"#;
    assert_eq!(run::<&str>("soupfix", &[], page).ok(), page);
    assert_eq!(run("soupfix", &["--check"], page).ok(), "");
    let triples = run("html2rdf", &["--strict"], page).ok();
    assert!(triples.contains("<http://schema.org/target> \"https://example.org/?s={terms}\" ."), "{triples}");
}
