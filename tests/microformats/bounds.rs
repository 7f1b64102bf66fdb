//! Large, deep and circular pages.

use crate::support::{run, run_measured};
use crate::{BASE, run_on};

const ENTRY: &str =
    "<div class=h-entry><a class='p-name u-url' href=/a>Tides</a><i class='p-author h-card'>Mo Reed</i></div>";
const EVENT: &str =
    "<div class=vevent><i class=summary>Fair</i><p class='location vcard'><i class=fn>Hall</i></p></div>";

#[test]
fn the_window_does_not_change_the_result() {
    let head = "<head profile=http://purl.org/NET/erdf/profile><link rel=schema.dc href=urn:dc:></head>";
    let body = format!("{ENTRY}{EVENT}<p id=a><b class=dc-title>T</b></p>").repeat(300);
    let page = format!("{head}<div class=h-feed id=all>{body}<i class='p-name dc-title'>Last</i></div>");
    for (tool, flags) in
        [("mf2rdf", "--to=nt"), ("mf2rdf", "--to=json"), ("erdf", "--to=nt"), ("grddl-links", "--apply")]
    {
        // Labels come from the first window, and a triple may come once in each.
        let shape = |window: &str| {
            let outcome = run(tool, &["--base", BASE, flags, "--window", window], &page);
            assert_eq!(outcome.stderr, "");
            let mut labels = std::collections::HashMap::new();
            let mut rename = |word: &str| match word.starts_with("_:") {
                true => {
                    let next = labels.len();
                    labels.entry(word.to_owned()).or_insert(next).to_string()
                }
                false => word.to_owned(),
            };
            let lines = outcome.text().lines().map(|line| line.split(' ').map(&mut rename).collect::<Vec<_>>());
            lines.collect::<std::collections::BTreeSet<_>>()
        };
        assert!(shape("9M").iter().flatten().any(|word| word.contains("Last")));
        assert_eq!(shape("16K"), shape("9M"), "{tool} {flags}");
    }
}

#[test]
fn include_loops_end() {
    let page = "<p class=vcard id=a><i class=fn>A</i><a class=include href=#a></a><a class=include href=#b></a></p>
        <p id=b><i class=role>B</i><a class=include href=#c></a></p><p id=c><a class=include href=#b></a><a class=include href=#a></a>";
    let outcome = run_on("mf2rdf", &["--to", "json"], page);
    assert!(outcome.stderr.contains("3 include-loop"), "{}", outcome.stderr);
    assert!(outcome.ok().contains(r#"{"name":["A"],"role":["B"]}"#));
}

#[test]
fn multiplying_pages_meet_a_limit() {
    let level = |n: usize| format!("<p id=i{n}>{}</p>", format!("<a class=include href=#i{}></a>", n + 1).repeat(9));
    let includes = format!(
        "<p class=vcard><a class=include href=#i0></a></p>{}<p id=i14>",
        (0..14).map(level).collect::<String>()
    );
    let chain: String = (0..20).map(|n| format!("<p id=i{n}><a class=include href=#i{}></a></p>", n + 1)).collect();
    for (page, format, limit) in [
        (includes, "nt", "repetition-limit"),
        (format!("<p class=vcard itemref=i0></p>{chain}"), "nt", "include-depth-limit"),
        ("<div class='p-a p-b h-card'>".repeat(60), "json", "repetition-limit"),
        (format!("<p class=h-card><i class=p-note>{}", "\u{1}".repeat(3 << 19)), "json", "item-size-limit"),
        (format!("<p class=vcard><i class=fn>{}</i></p>", "Mo ".repeat(200)), "nt", "item-size-limit"),
        ("<div class=h-card>".repeat(600), "json", "item-depth-limit"),
        (format!("<p class=h-card><i class='{}'>x", "p-a ".repeat(99)), "nt", "property-limit"),
    ] {
        let outcome =
            run("mf2rdf", &["--to", format], format!("{page}{}<p class=h-entry>Still here", "</div>".repeat(600)));
        assert!(outcome.stderr.contains(limit), "{limit}: {}", outcome.stderr);
        assert!(outcome.ok().contains("Still here"), "{limit}");
    }
}

#[test]
fn a_long_erdf_prefix_costs_only_itself() {
    let links = format!("<link rel=schema.{} href=urn:a:><link rel=schema.b href=urn:b:>", "a".repeat(65));
    let outcome = run_on("erdf", &["--force"], links + "<p class=b-c>x");
    assert!(outcome.stderr.contains("1 schema-limit") && outcome.ok().contains("<urn:b:c>"));
}

#[test]
fn links_meet_a_limit() {
    let long = "x".repeat(9000);
    let link = |href: &str| format!("<link type='text/turtle' href='{href}'/>");
    let many: String = (0..1000).map(|n| link(&format!("{long}{n}"))).collect();
    let based = format!("<?xml version='1.0'?><html xml:base='{long}/'>{}{}</html>", link("lost"), link("a:kept"));
    for page in [link("a:kept") + &many + &link("lost"), based] {
        let outcome = run_on("grddl-links", &[], page);
        assert!(outcome.stderr.contains("1 link-limit"), "{}", outcome.stderr);
        assert!(outcome.text().contains("a:kept") && !outcome.ok().contains("lost"));
    }
}

#[test]
#[ignore = "needs a release build"]
fn a_gigabyte_of_items_streams() {
    for (root, item, format) in [("h-feed", ENTRY, "nt"), ("vcalendar", EVENT, "nt"), ("h-feed", ENTRY, "json")] {
        let measured = run_measured("mf2rdf", &["--base", BASE, "--to", format], |input| {
            let block = item.repeat((1 << 20) / item.len());
            write!(input, "<div class={root}>").unwrap();
            (0..1024).for_each(|_| input.write_all(block.as_bytes()).unwrap());
        });
        assert_eq!((measured.status, &*measured.stderr), (0, ""));
        assert!(measured.output_bytes > 1 << 30 && measured.peak_mib < 64, "{root}: {} MiB", measured.peak_mib);
    }
}
