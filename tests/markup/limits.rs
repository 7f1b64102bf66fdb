//! Absurd pages: the text is kept, the limit is named, and memory stays flat.

use std::io::Write;

use crate::support::{run, run_measured, warc_response};
use crate::text_of;

const COUNT: usize = 100_000;

/// Converts `html`, checks how often `x` occurs as text, and returns the closing line.
#[track_caller]
fn keeps_text(html: &str, expected: usize) -> String {
    let outcome = run::<&str>("pyx", &[], html);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    assert!(outcome.stdout.len() < 30 * html.len() + (5 << 20));
    let lines = || outcome.text().lines();
    assert_eq!(
        lines().filter(|line| line.starts_with('(')).count(),
        lines().filter(|line| line.starts_with(')')).count()
    );
    assert_eq!(
        lines().filter(|line| line.starts_with('-')).map(|line| line.matches('x').count()).sum::<usize>(),
        expected
    );
    outcome.stderr
}

#[test]
fn deep_nesting_is_flattened() {
    for unit in
        ["<div>x", "<b>x", "<table><td>x", "<template>x", "<svg>x", "<form><span>x</form>", "<ul><li>x", "<object>x"]
    {
        assert!(keeps_text(&unit.repeat(10_000), 10_000).contains("depth-limit"), "{unit}");
    }
    assert_eq!(keeps_text(&"<div>x".repeat(2000), 2000), "");
}

#[test]
fn formatting_is_reopened_only_so_often() {
    let html: String = (0..5000).map(|number| format!("<p><b id={number}>x")).collect();
    assert!(keeps_text(&html, 5000).contains("formatting-limit"));
    assert!(
        keeps_text(&format!("<p><b id={}>{}", "y".repeat(COUNT), "<p>x".repeat(5000)), 5000)
            .contains("formatting-limit")
    );
}

#[test]
fn many_attributes_are_all_kept() {
    let attributes: String = (0..COUNT).map(|number| format!(" a{number} p{number}:b")).collect();
    let xml = run::<&str>("soup2xml", &[], format!("<p{attributes} a7=again>")).ok();
    assert_eq!((xml.matches("=\"\"").count(), xml.contains("again")), (2 * COUNT, false));
}

#[test]
fn a_huge_attribute_costs_only_itself() {
    let huge = "y".repeat(20 << 20);
    for attribute in [format!("src=\"{huge}\""), format!("src={huge}")] {
        let outcome = run::<&str>("soup2xml", &[], format!("<img id=a {attribute} alt=b>after"));
        assert!(
            outcome.stderr.contains("token-limit") && outcome.text().contains("<img id=\"a\" alt=\"b\"/>after"),
            "{:.300}",
            outcome.text()
        );
    }
}

#[test]
fn a_huge_comment_is_split() {
    let outcome = run::<&str>("pyx", &[], format!("<p><!--{}-->after", "y".repeat(20 << 20)));
    assert!(outcome.stderr.contains("token-limit") && outcome.text().contains("y\n-after"));
    assert_eq!(
        outcome.text().lines().filter(|line| line.starts_with('C')).map(|line| line[1..].trim().len()).sum::<usize>(),
        20 << 20
    );
}

#[test]
fn an_unfinished_tag_that_fills_the_window_is_got_past() {
    let tag = format!("<P{0} A='{0}' B='{1}'>x", "\0".repeat(300), "y".repeat(2000));
    for window in ["1", "100", "1000"] {
        assert!(run("soup2xml", &["--window", window], &tag).ok().contains("y\">x</p"));
    }
}

#[test]
fn attributes_that_cannot_be_carried_on_are_reported() {
    let note =
        |size| run("pyx", &["--window=1M"], format!("<div title={}>{}", "y".repeat(size), "x".repeat(6 << 20))).stderr;
    assert!(note(3 << 20).contains("window-limit") && note(1 << 20).is_empty());
}

#[test]
fn a_long_name_is_cut() {
    assert!(keeps_text(&format!("<{0} {0}=1>x</{0}>", "n".repeat(5000)), 1).contains("name-limit"));
}

#[test]
fn a_page_of_eight_mebibytes_is_exact() {
    let rows = "<tr><td class=a>some words in a cell</td><td>and more</td></tr>\n".repeat((8 << 20) / 64);
    let outcome = run::<&str>("soup2xml", &[], format!("<table>{rows}stray</table><body id=late>"));
    assert!(outcome.stderr.is_empty() && outcome.text().contains("<body id=\"late\">\nstray<table>"));
}

fn stays_flat(size: usize) {
    let shapes = [
        ("<table>", "<tr><td>1<td>2</tr>\n"),
        ("<table>", "fostered<i>text</i>"),
        ("<p>", "one run of text &amp; "),
        ("<script>", "if (a<b) c();\n"),
        ("<b>", "<p>inside <i>an unclosed</i> element</p>"),
        ("<p>", "<p a b c d e f g h>"),
        ("<meta charset=tis-620>", "ÀÁÂÃÄÅ"),
        ("<textarea>", "\0"),
        ("<!--", "a comment "),
        ("<p ", "a=b "),
        ("<?xml version='1.0'?><r>", "<e a='b'>text &lt;</e>"),
        ("<?xml version='1.0'?><r>", "one run of text &amp; "),
        ("(r\n", "(e\nAa b\n-text\n)e\n"),
        ("(r\n-", "one line "),
    ];
    for (start, unit) in shapes {
        let write = |out: &mut dyn Write| {
            let block = unit.repeat((1 << 16) / unit.len());
            out.write_all(start.as_bytes()).unwrap();
            (0..size >> 16).for_each(|_| out.write_all(block.as_bytes()).unwrap());
            out.write_all(if start.starts_with("<?xml") { b"</r>" } else { b">" }).unwrap();
        };
        let measured = run_measured("soup2xml", &["--lexical"], write);
        println!("{start}{unit:?}: {} MiB", measured.peak_mib);
        assert!(
            measured.status == 0 && measured.peak_mib < 64,
            "{start}{unit}: {} MiB, {}",
            measured.peak_mib,
            measured.stderr
        );
        assert!(measured.output_bytes > size as u64 / 2 || start == "<p ");
    }
}

#[test]
#[ignore = "slow in a debug build"]
fn a_gigabyte_page_stays_under_64_mib() {
    stays_flat(1 << 30);
}

/// Runs `soup2xml`, and returns its exit status and closing line if it kept to its memory.
#[track_caller]
fn within_memory(flags: &[&str], page: &[u8]) -> (i32, String) {
    let measured = run_measured("soup2xml", flags, |out| out.write_all(page).unwrap());
    assert!(measured.peak_mib < 64, "{} MiB", measured.peak_mib);
    assert!(measured.output_bytes < 30 * page.len() as u64 + 1000);
    (measured.status, measured.stderr)
}

#[test]
fn namespaces_cost_no_more_than_they_weigh() {
    let declaration = |length| format!("<p xmlns:a=http://example.org/{}", "y".repeat(length));
    let uses: String = (0..20_000).map(|number| format!(" a:b{number}")).collect();
    assert_eq!(within_memory(&[], format!("{}{uses}>", declaration(16_000)).as_bytes()), (0, String::new()));

    let page = format!("{}>{}", declaration(COUNT), "<a:b a:c>x</a:b>".repeat(2000));
    for flags in [&[][..], &["--nons"]] {
        assert!(within_memory(flags, page.as_bytes()).1.contains("1 namespace-limit"));
        assert_eq!(text_of(&run("soup2xml", flags, &page).ok()), "x".repeat(2000));
    }
}

#[test]
fn more_namespaces_than_fit_still_give_well_formed_xml() {
    let long = "y".repeat(16_000);
    let declarations: String = (0..300).map(|number| format!(" xmlns:a{number}=urn:{number}:{long}")).collect();
    let prefix = "n".repeat(2000);
    let uses: String = (0..5).map(|number| format!("<{prefix}{number}:b {prefix}{number}:c a299:d a0:e>x")).collect();
    for flags in [&[][..], &["--nons"]] {
        let outcome = run("soup2xml", flags, format!("<p{declarations}>{uses}"));
        assert!(outcome.stderr.contains("namespace-limit"), "{}", outcome.stderr);
        assert_eq!(text_of(&outcome.ok()), "xxxxx");
    }
}

#[test]
fn a_doctype_may_declare_only_so_much() {
    let entities = |count| (0..count).map(|number| format!("<!ENTITY e{number} 'x'>")).collect::<String>();
    let page = |subset: String| format!("<?xml version='1.0'?><!DOCTYPE a [{subset}]><a>&e7;</a>");
    assert_eq!(text_of(&run::<&str>("soup2xml", &[], page(entities(60_000))).ok()), "x");
    for subset in [entities(COUNT), format!("<!ATTLIST b {}>", "a''".repeat(COUNT + 1))] {
        let (status, notes) = within_memory(&[], page(subset).as_bytes());
        assert!(status == 1 && notes.contains("doctype-limit"), "{notes}");
    }
}

#[test]
fn a_brotli_body_cannot_ask_for_a_huge_window() {
    // The header of the large-window extension, for a gigabyte, and an empty last meta-block.
    let record = warc_response("http://example.org/", "Content-Type: text/html\r\nContent-Encoding: br", &[0x11, 0xDE]);
    let (status, notes) = within_memory(&[], &record);
    assert!(status == 1 && notes.contains("damaged-body"), "{notes}");
}

#[test]
fn an_absurd_number_of_workers_is_harmless() {
    assert_eq!(
        run("pyx", &["-j1000000", "--from=html0"], "a\0b").ok(),
        run("pyx", &["-j1", "--from=html0"], "a\0b").ok()
    );
}

#[test]
fn the_attribute_lines_of_an_element_have_a_limit_together() {
    let lines: String = (0..80).map(|number| format!("Ab{number} {}\n", "y".repeat(1 << 20))).collect();
    let (status, notes) = within_memory(&[], format!("(a\n{lines}Ac small\n)a\n").as_bytes());
    assert!(status == 0 && notes.contains("55 token-limit"), "{notes}");
}

#[test]
fn stray_end_lines_do_not_search_a_deep_tree_each() {
    let pyx = format!("(r\n(s\n{}{}{})s\n-x\n)r\n", "(a\n".repeat(8000), ")b\n".repeat(COUNT), "-\n".repeat(200));
    assert!(run("soup2xml", &["--from=pyx"], pyx).ok().ends_with("</s>x</r>\n"));
}

#[test]
fn a_huge_option_is_not_copied() {
    let page = |count| format!("<select><selectedcontent></selectedcontent><option>{}", "x<br>".repeat(count));
    assert_eq!(keeps_text(&page(1000), 2000), "");
    assert!(keeps_text(&page(COUNT), COUNT).contains("window-limit"));
}
