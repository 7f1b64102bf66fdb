//! Writing PYX, and reading ours and others'.

use crate::support::{Outcome, run};

fn to_xml(pyx: impl AsRef<[u8]>) -> Outcome {
    let mut outcome = run("pyx", &["--to", "xml"], pyx);
    outcome.stdout = outcome.text().lines().skip(1).collect::<Vec<_>>().join("\n").into();
    outcome
}

#[test]
fn the_lines_of_a_page() {
    let pyx =
        run("pyx", &["--base", "http://example.org/"], "<!doctype html><p @a='\t\\' b>x\ny&#13;<!--c--><svg>").ok();
    let (first, rest) = pyx.split_once('\n').unwrap();
    assert!(
        matches!(first.split(' ').collect::<Vec<_>>()[..], ["?page", "http://example.org/", id, "html"] if id.len() == 32)
    );
    let expected = "D html|(html|Axmlns http://www.w3.org/1999/xhtml|(head|)head|(body|(p|A@a \\t\\\\|Ab |-x\\ny\\r|Cc|\
        (svg|Axmlns http://www.w3.org/2000/svg|)svg|)p|)body|)html|";
    assert_eq!(rest.replace('\n', "|"), expected);
}

/// PYX that users have stored must always open.
#[test]
fn stored_pyx_of_format_1() {
    let stored = "?pages\n?page http://example.org/ 000000000000000000000000000000ff html\nD html\n(html\nA_xmlns old\n\
        Axmlns http://www.w3.org/1999/xhtml\n(body\n-a\\n\n?window 00000000000000aa\n(svg\nAxmlns http://www.w3.org/2000/svg\n\
        ?xmlns-in-page\n)svg\n)body\n)html\n?page urn:a:b 00000000000000000000000000000001 xml\n?_page x\n(r\n[c\n)r\n";
    assert_eq!(run::<&str>("pyx", &[], stored).ok(), stored);
}

#[test]
fn the_dialect_of_tagsoup() {
    let pyx = "(html\n(a\nAshape rect\nAhref C:\\dir\nAb \n-one\n-\\n\n-two\n)a\n?pi \n)html\n";
    assert_eq!(to_xml(pyx).ok(), "<html><a shape=\"rect\" href=\"C:\\dir\" b=\"\">one\ntwo</a><?pi?></html>");
}

#[test]
fn the_dialect_of_xmlstarlet() {
    let pyx = "D r PUBLIC  \"r.dtd\"\nCnote\n(n:r\nAxmlns:n u:n\nAq a&#38;b\n-\n[<x>\n)n:r\n";
    assert_eq!(
        to_xml(pyx).ok(),
        "<!DOCTYPE r SYSTEM \"r.dtd\">\n<!--note--><n:r xmlns:n=\"u:n\" q=\"a&amp;b\"><![CDATA[<x>]]></n:r>"
    );
    assert_eq!(to_xml("D r PUBLIC \n(r\n)r\n").ok(), "<!DOCTYPE r>\n<r/>");
}

#[test]
fn pyx_as_editors_save_it() {
    let pyx = run("pyx", &["--pages"], "<p>é").ok();
    let utf16: Vec<_> = format!("\u{FEFF}{pyx}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for variant in [
        pyx.replace('\n', "\r\n").into_bytes(),
        format!("\u{FEFF}{pyx}").into(),
        pyx.replace('\n', "\n\n").into(),
        pyx.trim_end().into(),
        utf16,
    ] {
        assert_eq!(run::<&str>("pyx", &[], variant).ok(), pyx);
    }
}

#[test]
fn unbalanced_pyx_gives_well_formed_xml_and_a_report() {
    let cases = [
        ("(a\n(b\nAc d", "<a><b c=\"d\"/></a>"),
        ("(a\n(b\n)a\n)b\n", "<a><b/></a>"),
        ("(a\n)a\n(a\n)a\n", "<fragment><a/><a/></fragment>"),
        ("-text\n", "<fragment>text</fragment>"),
        ("Ahref x\n", "<fragment/>"),
    ];
    for (pyx, xml) in cases {
        let outcome = to_xml(pyx);
        assert!(outcome.stderr.contains("unbalanced-pyx"), "{pyx}");
        assert_eq!(outcome.ok(), xml);
    }
}

#[test]
fn only_a_huge_text_run_is_split() {
    let text = "é\\".repeat(900_000);
    let pyx = run::<&str>("pyx", &[], format!("<p>{text}")).ok();
    assert_eq!(pyx.lines().filter(|line| line.starts_with('-')).count(), 3);
    assert!(crate::text_of(&run::<&str>("soup2xml", &[], pyx).ok()) == text);
}
