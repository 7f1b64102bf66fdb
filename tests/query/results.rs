//! The formats of answers.

use std::fs;

use crate::ask;
use crate::support::Scratch;

const ALL: &str = "SELECT ?o ?none { ?s :p ?o }";
const DATA: &str = r#":a :p :b, "tab\t\"q\"\r\n\\ <é>"@EN, 5, "x"^^:t ."#;

fn answer(format: &str) -> String {
    ask(ALL, &["--to", format], DATA).ok()
}

#[test]
fn tsv_is_the_default_in_a_pipe() {
    let expected = "?o\t?none\n<http://e/b>\t\n\"tab\\t\\\"q\\\"\\r\\n\\\\ <é>\"@en\t\n5\t\n\"x\"^^<http://e/t>\t\n";
    assert_eq!(ask(ALL, &[], DATA).ok(), expected);
}

#[test]
fn text_has_bare_values_and_no_header() {
    assert_eq!(answer("text"), "http://e/b\t\ntab\\t\"q\"\\r\\n\\\\ <é>\t\n5\t\nx\t\n");
}

#[test]
fn json_and_xml_keep_every_character() {
    let json: serde_json::Value = serde_json::from_str(&answer("json")).unwrap();
    let expected = serde_json::json!({"o": {"type": "literal", "value": "tab\t\"q\"\r\n\\ <é>", "xml:lang": "en"}});
    assert_eq!(json["results"]["bindings"][1], expected);
    assert!(
        answer("xml").contains("<literal xml:lang=\"en\">tab\t\"q\"&#13;\n\\ &lt;é&gt;</literal>"),
        "{}",
        answer("xml")
    );

    let control = ask(ALL, &["--to", "xml"], r#":a :p "\u0001" ."#);
    assert!(control.stderr.contains("1 character-not-in-xml") && !control.ok().contains('\u{1}'));
}

#[test]
fn a_table_is_aligned_by_display_width() {
    let table = ask("SELECT ?o ?s { ?s :p ?o }", &["--to", "table"], ":a :p '日本', <http://schema.org/A> .").ok();
    assert_eq!(table, "o         s\n--------  ------------\n\"日本\"    <http://e/a>\nschema:A  <http://e/a>\n");
}

#[test]
fn csv_cells_cannot_become_formulas() {
    let (query, data) = ("SELECT ?o { ?s :p ?o }", r#":a :p "=1+1", "@x,y", " -a", "a;=b", -5, "+1.5e3" ."#);
    let guarded = ask(query, &["--to", "csv", "--strict"], data);
    assert!(guarded.stderr.contains("3 guarded-csv-cell"));
    assert_eq!(guarded.ok(), "o\r\n'=1+1\r\n\"'@x,y\"\r\n' -a\r\n\"a;=b\"\r\n-5\r\n+1.5e3\r\n");
    assert_eq!(
        ask(query, &["--to", "csv", "--raw-csv"], data).ok(),
        "o\r\n=1+1\r\n\"@x,y\"\r\n -a\r\na;=b\r\n-5\r\n+1.5e3\r\n"
    );
}

#[test]
fn the_output_file_picks_the_format_and_a_wrong_one_is_refused() {
    let scratch = Scratch::new();
    ask("ASK {}", &["-o", &scratch.path("a.json")], "").ok();
    assert_eq!(fs::read_to_string(scratch.path("a.json")).unwrap(), "{\"head\":{},\"boolean\":true}\n");
    assert_eq!(ask("ASK {}", &["--to", "ttl"], "").status, 2);
    assert_eq!(ask("DESCRIBE :a", &["--to", "csv"], "").status, 2);
}
