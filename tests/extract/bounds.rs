//! Pages that could multiply time, memory or output.

use std::io::Write;

use crate::support::{Measured, run_measured};
use crate::{html2rdf, script};

const LATER: &str = "<p itemscope><b itemprop=http://e.org/p property=http://e.org/p>later</b>";

#[track_caller]
fn assert_meets(limit: &str, page: String) {
    let outcome = html2rdf(&[], page + LATER);
    assert!(outcome.stderr.contains(limit), "{}", outcome.stderr);
    assert!(outcome.stdout.len() < 40 << 20, "{} bytes", outcome.stdout.len());
    assert_eq!(outcome.ok().matches("\"later\"").count(), 2);
}

#[test]
fn nested_text_properties_meet_a_limit() {
    let nested = |attribute: &str| (0..1500).map(|n| format!("<div {attribute}{n}>")).collect::<String>();
    let (text, ends) = ("moss ".repeat(100_000), "</div>".repeat(1501));
    assert_meets("repetition-limit", format!("<div itemscope>{}{text}{ends}", nested("itemprop=p")));
    assert_meets("repetition-limit", format!("<div>{}{text}{ends}", nested("datatype=rdf:HTML property=og:p")));
}

#[test]
fn fan_out_meets_a_limit() {
    let properties = |attribute: &str| (0..3000).map(|n| format!("<b {attribute}{n}>x</b>")).collect::<String>();
    let items = "<p itemscope itemref=all></p>".repeat(3000);
    assert_meets("repetition-limit", format!("{items}<div id=all>{}</div>", properties("itemprop=p")));
    let copies = "<p typeof><link property=rdfa:copy href=#all></p>".repeat(3000);
    let pattern = format!("<div resource=#all typeof=rdfa:Pattern>{}</div>", properties("property=og:p"));
    assert_meets("repetition-limit", copies + &pattern);
    let relations: String = (0..3000).map(|n| format!("og:p{n} ")).collect();
    assert_meets("repetition-limit", format!("<div rel='{relations}'>{}</div>", properties("about=#a")));
}

#[test]
fn a_long_chain_of_references_is_followed_to_its_end() {
    let links: String =
        (0..5000).map(|n| format!("<p id=a{n} itemprop=next itemscope itemref=a{}></p>", (n + 1) % 5000)).collect();
    assert_eq!(html2rdf(&[], format!("<p itemscope itemref=a0></p>{links}")).ok().lines().count(), 5001);
}

#[test]
fn deep_json_meets_a_limit_and_keeps_its_top() {
    let context = r#"{"@context":"http://schema.org","name":"top","#;
    for deep in [r#""a":{"#, r#""a":[{"@list":[{"#, r#""@nest":{"#, r#""a":{"@reverse":{"#, r#""@graph":{"#] {
        let outcome = html2rdf(
            &["-j2", "--from", "html0"],
            format!("<p>\0{}", script(&format!("{context}{}", deep.repeat(20_000)))),
        );
        assert!(outcome.stderr.contains("jsonld-limit") && outcome.ok().contains("\"top\""), "{deep}");
    }
    let terms: String = (0..5000).map(|n| format!(r#""t{n}":"t{}:x","#, n + 1)).collect();
    assert_meets("jsonld-limit", script(&format!(r#"{{"@context":{{{terms}"@version":1.1}}}}"#)));
}

#[test]
fn a_long_namespace_cannot_be_repeated_without_end() {
    let namespace = format!("http://e.org/{}/", "x".repeat(100_000));
    assert_meets("jsonld-limit", script(&format!(r#"{{"@context":{{"@vocab":"{namespace}"}},"a":1}}"#)));
    let properties: String = (0..5000).map(|n| format!("<b property=p{n}></b>")).collect();
    assert_meets("repetition-limit", format!("<div vocab={namespace}>{properties}</div>"));
}

#[test]
fn a_long_literal_is_cut() {
    assert_meets("literal-limit", format!("<p property=og:a>{}</p>", "x".repeat((8 << 20) + 1)));
}

#[test]
fn what_rdfa_holds_for_later_meets_a_limit() {
    let long = "x".repeat(1000);
    let many = |unit: &str| (0..4500).map(|n| unit.replace('#', &format!("{long}{n}"))).collect::<String>();
    assert_meets("rdfa-limit", format!("<p prefix='{}' typeof></p>", many("a#: b: ")));
    assert_meets("rdfa-limit", format!("<p property='{}'></p>", many("a:# ")));
    assert_meets("rdfa-limit", many("<p inlist property=a:#></p>"));
    assert_meets("rdfa-limit", many("<p about=a:# typeof=rdfa:Pattern></p>"));
}

#[test]
fn the_prefixes_of_a_head_meet_a_limit() {
    let links: String = (0..65).map(|n| format!("<link rel=schema.p{n} href=urn:p:>")).collect();
    let outcome = html2rdf(&["-e", "head"], links + "<meta name=p63.a content=x>");
    assert!(outcome.stderr.contains("1 schema-limit") && outcome.ok().contains("<urn:p:a>"));
}

#[test]
#[ignore = "slow in a debug build"]
fn past_the_triples_that_are_remembered_none_is_lost() {
    let predicates: String = (0..1000).map(|n| format!(":{n} ")).collect();
    let page: String = (0..920).map(|n| format!("<p about=a:{n} property='{predicates}'></p>")).collect();
    let outcome = html2rdf(&[], page);
    assert!(outcome.stderr.contains("distinct-triple-limit") && outcome.ok().lines().count() == 920_000);
}

#[test]
#[ignore = "slow in a debug build"]
fn text_that_every_ancestor_repeats_meets_a_limit() {
    let write = |out: &mut dyn Write| write!(out, "{}{}", "<div>".repeat(2000), "x".repeat(50_000)).unwrap();
    let measured = run_measured("dom2rdf", &[], write);
    assert!(measured.status == 0 && measured.stderr.contains("text-repetition-limit"), "{}", measured.stderr);
    assert!(measured.output_bytes < 80 << 20);
}

#[test]
#[ignore = "slow in a debug build"]
fn text_that_grows_when_it_is_escaped_stays_under_64_mib() {
    let links = script(&format!(r#"{{"@context":"schema.org","url":[{}],}}"#, r#""| |","#.repeat(340_000)));
    let controls = format!("<p property=og:a>{}", "\u{1}".repeat(8 << 20));
    for (tool, arguments, page) in [("soupfix", &[][..], links), ("html2rdf", &["--to", "jsonl"], controls)] {
        let measured = run_measured(tool, arguments, |out: &mut dyn Write| out.write_all(page.as_bytes()).unwrap());
        assert!(measured.status == 0 && measured.output_bytes > 3 << 20, "{}", measured.stderr);
        assert!(measured.peak_mib < 64, "{tool}: {} MiB", measured.peak_mib);
    }
}

fn huge_page(tool: &str, arguments: &[&str], start: &str, megabytes: usize) -> Measured {
    run_measured(tool, arguments, |input: &mut dyn Write| {
        input.write_all(start.as_bytes()).unwrap();
        for n in 0..megabytes * 4000 {
            let item = r#"itemprop=hasPart itemscope itemtype="http://schema.org/Product" property=hasPart typeof=Product inlist"#;
            writeln!(input, "<div {item}><h2 itemprop=name property=name lang=en_GB>Kettle {n:09}</h2>Words that belong to no property at all.</div>").unwrap();
        }
    })
}

#[test]
#[ignore = "takes a release build"]
fn a_huge_page_inside_one_item_streams_in_bounded_memory() {
    let start = "<body itemscope itemtype=http://schema.org/WebPage vocab=http://schema.org/ typeof=WebPage>";
    for (tool, arguments) in [
        ("html2rdf", &["--to", "nq"][..]),
        ("html2rdf", &["--to", "jsonl"]),
        ("html2rdf", &["--type", "Product"]),
        ("soupfix", &[]),
    ] {
        let measured = huge_page(tool, arguments, start, 150);
        assert!(measured.status == 0 && measured.output_bytes > 50 << 20, "{}", measured.stderr);
        assert!(measured.peak_mib < 64, "{tool} {arguments:?} took {} MiB", measured.peak_mib);
    }
}

/// The tree and what the extractors hold are both at their largest on a page that just fits the window.
#[test]
#[ignore = "slow in a debug build"]
fn a_full_window_of_data_stays_under_64_mib() {
    let units = [
        "<div class=h-card><b class=p-name>a#</b></div>",
        "<i itemprop=a>#</i>",
        "<i id=# itemscope itemref=1 itemprop=a class='vcard fn' property=dc:a>x</i>",
    ];
    for (unit, format) in units.into_iter().flat_map(|unit| [(unit, "nq"), (unit, "jsonl")]) {
        let page: String =
            (100_000..).take(9_300_000 / (unit.len() + 5)).map(|n| unit.replace('#', &n.to_string())).collect();
        let write = |out: &mut dyn std::io::Write| write!(out, "<body itemscope>{page}").unwrap();
        let measured = crate::support::run_measured("html2rdf", &["--to", format], write);
        assert!(measured.status == 0 && measured.output_bytes > 1 << 20, "{}", measured.stderr);
        assert!(measured.peak_mib < 64, "{unit} as {format}: {} MiB", measured.peak_mib);
    }
}
