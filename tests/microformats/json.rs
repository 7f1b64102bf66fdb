//! Microformats as canonical JSON.

use serde_json::{Value, json};

use crate::run_on;
use crate::support::{Scratch, run};

#[track_caller]
fn parse(page: &str) -> Value {
    serde_json::from_str(&run_on("mf2rdf", &["--to", "json"], page).ok()).unwrap()
}

#[test]
fn items_children_and_rels() {
    let page = r#"<div class="h-feed" id="all"><div class="h-entry"><p class="e-content">A <a rel="next tag" href="b">"b"</a></p>
        <a class="p-author h-card" href="/mo"><img src="mo.png" alt="Mo"></a></div></div>"#;
    let card = json!({"type": ["h-card"], "value": "Mo", "properties": {
        "name": ["Mo"], "url": ["http://example.org/mo"], "photo": [{"value": "http://example.org/dir/mo.png", "alt": "Mo"}]}});
    let content = json!({"value": "A \"b\"", "html": r#"A <a rel="next tag" href="http://example.org/dir/b">"b"</a>"#});
    let entry = json!({"type": ["h-entry"], "properties": {"content": [content], "author": [card]}});
    assert_eq!(
        parse(page),
        json!({
            "items": [{"type": ["h-feed"], "id": "all", "properties": {}, "children": [entry]}],
            "rels": {"next": ["http://example.org/dir/b"], "tag": ["http://example.org/dir/b"]},
            "rel-urls": {"http://example.org/dir/b": {"rels": ["next", "tag"], "text": "\"b\""}},
        })
    );
}

#[test]
fn dates_by_the_value_class_pattern() {
    for (parts, expected) in [
        (&["2024-03-01", "12am"][..], "2024-03-01 00:00"),
        (&["12:30 P.M.", "2024-061", "+01:00"], "2024-061 12:30+0100"),
        (&["2024-03-01T09:00:00.5-05:00", "10:00"], "2024-03-01T09:00:00.5-05:00"),
        (&["9:05z"], "09:05Z"),
        (&["soon"], "soon"),
    ] {
        let values: String = parts.iter().map(|part| format!("<i class=value>{part}</i>")).collect();
        let page = format!("<p class=vevent><b class=dtstart>{values}</b>");
        assert_eq!(parse(&page)["items"][0]["properties"]["start"], json!([expected]));
    }
}

#[test]
fn includes() {
    let page =
        "<table><tr><th id=o class=org>Tides<tr><td class=vcard headers=o><a class=include href=#n>Mo</a></table>
        <p id=n><i class=fn>Mo Reed</i>";
    assert_eq!(parse(page)["items"][0]["properties"], json!({"name": ["Mo Reed"], "org": ["Tides"]}));
}

#[test]
fn every_page_has_a_line_and_the_extension_picks_json() {
    let scratch = Scratch::new();
    let output = scratch.path("out.json");
    run("mf2rdf", &["--from", "html0", "-o", &output], "<p>one\0<p>two").ok();
    assert_eq!(std::fs::read_to_string(output).unwrap(), "{\"items\":[],\"rels\":{},\"rel-urls\":{}}\n".repeat(2));
}

#[test]
fn the_children_of_a_large_item_stream() {
    let entries = format!("<p class=h-entry>{}</p>", "word ".repeat(200)).repeat(1500);
    let page = format!(
        "<i class=h-x>x</i><div class=h-y><i class=h-z>z</i><div class=h-feed>{entries}<i class=p-name>Last</i></div></div>"
    );
    let items = &parse(&page)["items"];
    let feed = &items[1]["children"][1];
    assert_eq!((&items[0]["type"], &items[1]["children"][0]["type"]), (&json!(["h-x"]), &json!(["h-z"])));
    assert_eq!((feed["children"].as_array().unwrap().len(), &feed["properties"]), (1500, &json!({"name": ["Last"]})));
}
