//! JSON-LD: mending, contexts, and what an error costs.

use serde_json::{Value, json};

use crate::support::{Scratch, run};
use crate::{PAGE, assert_extracts, html2rdf, rdf, script};

/// What `soupfix` makes of each script. It is the text that `html2rdf` reads too.
fn mended(scripts: &[String]) -> Vec<String> {
    let pages: Vec<_> = scripts.iter().map(|json| script(json)).collect();
    let fixed = run("soupfix", &["--rule=broken-jsonld", "--from", "html0"], pages.join("\0")).ok();
    let content = |page: &str| page.split_once("json\">").unwrap().1.strip_suffix("</script>").unwrap().to_owned();
    fixed.split_terminator('\0').map(content).collect()
}

#[test]
fn broken_json_is_mended_as_it_was_meant() {
    let cases = [
        ("<!--\n{\"a\":1}\n//-->", json!({"a": 1})),
        ("/*<![CDATA[*/{\"a\":1}/*]]>*/", json!({"a": 1})),
        ("// <![CDATA[ {\"a\":\"http://x/\"} // ]]>", json!({"a": "http://x/"})),
        ("{\"a\":1, // one \"x\": 2\n \"b\":[2,,3,], /* c */}", json!({"a": 1, "b": [2, 3]})),
        ("{\"a\":1, //joined lines \"b\":2}", json!({"a": 1, "b": 2})),
        ("{\"a\":\"x\" <!-- note --> ,\"b\":\"<!-- y -->\",}", json!({"a": "x", "b": "<!-- y -->"})),
        ("{\"a\":\"x\ny\tz\u{1}\"}", json!({"a": "x\ny\tz\u{1}"})),
        ("{&quot;a&quot;:&quot;R&amp;D &lt;/script&gt;&quot;}", json!({"a": "R&D </script>"})),
        ("{&amp;quot;a&amp;quot;:&amp;quot;x&amp;quot;}", json!({"a": "x"})),
        ("&#123;&#34;a&#34;:[&#34;&eacute;&#34;,]&#125;", json!({"a": ["é"]})),
        ("{ & #34;a&# 34;: & #34;x&# 34; }", json!({"a": "x"})),
        ("/* it's here */ {&quot;a&quot;:&quot;x &amp; y&quot;}", json!({"a": "x & y"})),
        ("{\"a\":&quot;x &amp; y&quot;,\"b\":\"&amp;\"}", json!({"a": "x & y", "b": "&amp;"})),
        ("{\"a\":1}{\"b\":2},\n[{\"c\":3}];", json!([{"a": 1}, {"b": 2}, [{"c": 3}]])),
        ("var data = {a: 'it\\'s', 'b': 'say \"hi\"', @c: True};", json!({"a": "it's", "b": "say \"hi\"", "@c": true})),
        ("{\"a\":\"the \"best\" pie\",\"b\":\"12\" tin\"}", json!({"a": "the \"best\" pie", "b": "12\" tin"})),
        ("{\"a\":\"He said \"yes\", then left\",\"b\":1}", json!({"a": "He said \"yes\", then left", "b": 1})),
        ("{\"a\":\"\"Quoted\"\",\"b\":\"27\"\"}", json!({"a": "\"Quoted\"", "b": "27\""})),
        ("{\"a\":\"like \"x\", \"y\" and \"z\" do\"}", json!({"a": "like \"x\", \"y\" and \"z\" do"})),
        (
            "{\"a\":\"<a href=\"http://x/\" class=\"y\">z</a>\"}",
            json!({"a": "<a href=\"http://x/\" class=\"y\">z</a>"}),
        ),
        ("{\"a\":\"see \"Pie\": a book\",\"b\":1}", json!({"a": "see \"Pie\": a book", "b": 1})),
        ("{\"a\":[\"a 9\" pan\",\"salt\"]}", json!({"a": ["a 9\" pan", "salt"]})),
        ("{\"a\":\"open,\n \"b\":\"x\"}", json!({"a": "open", "b": "x"})),
        ("{\"a\":\"C:\\dir\\\",\"b\":1}", json!({"a": "C:\\dir\"", "b": 1})),
        ("{\"a\":shut\",\"b:\"x\",c\":2}", json!({"a": "shut", "b": "x", "c": 2})),
        ("{\"a\":\"x\"\n\"b\":[\"y\"\n\"z\" {\"c\":1}] \"d\" 4}", json!({"a": "x", "b": ["y", "z", {"c": 1}], "d": 4})),
        (r#""{\"a\":\"x\\/\\\"y\"}""#, json!({"a": "x/\"y"})),
        (
            r#"{"a":["//meta[@name="x"]/@content","p[id="1"] > b"]}"#,
            json!({"a": ["//meta[@name=\"x\"]/@content", "p[id=\"1\"] > b"]}),
        ),
        ("{“a”: “it’s”}", json!({"a": "it’s"})),
        ("{\\\"a\\\":\\\"x\\\"}", json!({"a": "x"})),
        ("{\"a\":\"\\ud83d x \\ude00 \\ud83d\\ude00 \\x41\\&\"}", json!({"a": "\u{FFFD} x \u{FFFD} 😀 A&"})),
        (
            "{\"a\":,\"b\":19,99,\"c\":007,\"d\":undefined,\"e\":}",
            json!({"a": null, "b": "19,99", "c": "007", "d": null, "e": null}),
        ),
        ("{\"a\":{{ price }},{% if x %}\"b\":\"x\" + \"y\"}", json!({"a": null, "b": "xy"})),
        ("{\"a\":{\"b\":1}},\"c\":2}", json!({"a": {"b": 1}, "c": 2})),
        ("{\"a\":[{\"b\":1}},{\"c\":2}]}}]", json!({"a": [{"b": 1}, {"c": 2}]})),
        (
            "{\"a\":[{\"b\":1,{\"c\":2],\"d\":\"x\"],\"e\":[1,\"f\":2}",
            json!({"a": [{"b": 1}, {"c": 2}], "d": "x", "e": [1], "f": 2}),
        ),
        ("\"a\":1,\"b\":2", json!({"a": 1, "b": 2})),
        ("\u{FEFF}{{\"a\":\u{A0}1}}", json!({"a": 1})),
        ("{\"a\":[{\"b\":\"cut of", json!({"a": [{"b": "cut of"}]})),
        ("{\"a\":\"x\",\"b", json!({"a": "x"})),
    ];
    let scripts: Vec<_> = cases.iter().map(|(broken, _)| broken.to_string()).collect();
    let results = mended(&scripts);
    assert_eq!(results.len(), cases.len());
    let wrong =
        cases.iter().zip(&results).filter(|((_, meant), text)| text.parse::<Value>().ok().as_ref() != Some(meant));
    let wrong: String = wrong.map(|((broken, _), text)| format!("{broken}\n  became {text}\n")).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

const SOUND: &str = r#"{"@context": "https://schema.org", "@type": "Recipe", "name": "Pie // à la /* mode */",
    "step": [{"@type": "HowToStep", "text": "Bake, \"gently\", [1,]"}, 2.5e1, true, null], "url": "/a?b&amp;c"}"#;

#[test]
fn damaged_scripts_always_become_json_and_valid_triples() {
    const PIECES: [&str; 24] = [
        "\"",
        "\"",
        "'",
        ",",
        ":",
        "{",
        "}",
        "[",
        "]",
        "\\",
        "\n",
        "//",
        "/*",
        "&quot;",
        "<![CDATA[",
        "\\ud800",
        "é",
        "“",
        "{{",
        "+",
        " ",
        ";",
        "\"@id\":",
        "\"@list\":",
    ];
    let mut random = fastrand::Rng::with_seed(4);
    let damage = |_| {
        let mut text: Vec<_> = SOUND.chars().map(String::from).collect();
        for _ in 0..random.usize(1..6) {
            let at = random.usize(..text.len());
            match random.usize(..7) {
                0 => text.truncate(at.max(20)),
                1 | 2 => text[at].clear(),
                _ => text[at].push_str(PIECES[random.usize(..PIECES.len())]),
            }
        }
        text.concat()
    };
    let scripts: Vec<String> = (0..3000).map(damage).collect();
    let results = mended(&scripts);
    assert_eq!(results.len(), scripts.len());
    let mut unmended = 0;
    for (broken, text) in scripts.iter().zip(&results) {
        match broken.parse::<Value>() {
            Ok(_) => {
                assert!(text == broken || text.contains("\"http://schema.org/"), "valid JSON was altered: {broken}")
            }
            Err(_) if text == broken => unmended += 1,
            Err(_) => assert!(text.parse::<Value>().is_ok(), "{broken}\nbecame {text}"),
        }
    }
    assert!(unmended < 30, "{unmended}");
    let pages: Vec<_> = scripts.iter().map(|json| script(json)).collect();
    assert!(rdf::parse_lines(html2rdf(&["--from", "html0"], pages.join("\0")).ok()).unwrap().len() > 3 * scripts.len());
}

#[test]
fn valid_json_is_read_as_it_stands() {
    let expected = r#"[] a s:Recipe; s:name "Pie // à la /* mode */"; s:url </a?b&amp;c>;
        s:step [ a s:HowToStep; s:text "Bake, \"gently\", [1,]" ], 25, true ."#;
    assert_eq!(assert_extracts(&[], &script(SOUND), expected), "");
}

#[test]
fn strict_mode_mends_nothing_and_goes_on() {
    let page = script(r#"{"@context":"http://schema.org","name":"a",}"#)
        + &script(r#"{"@context":"http://schema.org","name":"b"}"#);
    assert!(assert_extracts(&[], &page, r#"[] s:name "a" . [] s:name "b" ."#).contains("repaired: 1 broken-jsonld"));
    assert!(assert_extracts(&["--strict"], &page, r#"[] s:name "b" ."#).contains("faults: 1 broken-jsonld"));
}

#[test]
fn schema_org_is_built_in_under_all_its_spellings() {
    for context in [
        r#""https://schema.org/""#,
        r#""http://www.schema.org""#,
        r#""HTTP://Schema.org/Product""#,
        r#""schema.org""#,
        r#""//schema.org/""#,
        r#""https://health-lifesci.schema.org""#,
        r#""https://schema.org/docs/jsonldcontext.jsonld""#,
        r#"["http://schema.org", {"@vocab": "http://e.org/"}]"#,
        r#"[{"name": "http://e.org/name"}, "http://schema.org"]"#,
        r#"{"@import": "https://schema.org"}"#,
    ] {
        let page = script(&format!(
            r#"{{"@context":{context},"type":"Book","id":"b","name":"x","url":"u","datePublished":"2026"}}"#
        ));
        assert_extracts(&[], &page, r#"<b> a s:Book; s:name "x"; s:url <u>; s:datePublished "2026"^^s:Date ."#);
    }
    for context in [r#"{"@vocab":"http://schema.org"}"#, r#"{"s":"https://schema.org","name":"s:name"}"#] {
        let page = script(&format!(r#"{{"@context":{context},"@type":"https://schema.org/Book","name":"x"}}"#));
        assert_extracts(&[], &page, r#"[] a s:Book; s:name "x" ."#);
    }
}

#[test]
fn an_unknown_context_costs_only_its_terms_until_it_is_supplied() {
    let page = script(r#"{"@context":["http://e.org/c?v=1",{"b":"http://e.org/b"}],"@type":"A","a":1,"b":2}"#);
    assert!(assert_extracts(&[], &page, "[] <http://e.org/b> 2 .").contains("1 unknown-jsonld-context"));
    let scratch = Scratch::new();
    let flag = format!(
        "http://e.org/c?v=1={}",
        scratch.file("c", "\u{FEFF}{\"@context\":{\"@vocab\":\"http://e.org/\"}}\r\n")
    );
    assert_extracts(&["--context", &flag], &page, "[] a <http://e.org/A>; <http://e.org/a> 1; <http://e.org/b> 2 .");
    let refused = html2rdf(&["--context", &format!("http://e.org/c={}", scratch.file("bad", "{"))], "");
    assert!(refused.status == 2 && refused.stderr.contains("is not JSON"));
}

#[test]
fn an_error_costs_only_its_own_value() {
    let page = script(
        r#"{"@context":["http://schema.org",{"bad":5}],"@id":"http://[x]/","@type":["Thing",7],
            "name":{"@value":[1]},"text":{"@value":"t","@language":"en_GB"},"brand":{"@id":42,"name":"b"}}"#,
    );
    assert_extracts(&[], &page, r#"[] a s:Thing; s:text "t"@en-gb; s:brand <42> . <42> s:name "b" ."#);
    assert!(assert_extracts(&[], &script(r#"{"name":"no context"}"#), "").contains("undefined-jsonld-term"));
}

#[test]
fn a_page_cannot_write_into_another_graph_unless_strict() {
    let page = script(r#"{"@id":"http://other.example/","@graph":{"@id":"a","http://e.org/p":1}}"#);
    assert_extracts(&["--to", "nq"], &page, &format!("<{PAGE}> {{ <a> <http://e.org/p> 1 }}"));
    assert_extracts(&["--to", "nq", "--strict"], &page, "<http://other.example/> { <a> <http://e.org/p> 1 }");
}

#[test]
fn what_editors_and_templates_put_between_members_is_no_data() {
    for json in [
        "{<br />\n\"@context\":\"https://schema.org\",<br />\n\"a\":\"x\",<br>\"b\":\"y\"<br />\n}",
        "<p>{\"@context\":\"https://schema.org\",</p>\n<p>\"a\":\"x\",\"b\":\"y\"</p>\n<p>}</p>",
        r#"{\n "@context":"https://schema.org",\n "a":"x",\n\t"b":"y"\n}"#,
        r#"{\"@context\":\"https:\\/\\/schema.org\",\"a\":\"\\u0078\",\"b\":\"y\"}"#,
        r#"data["page"] = {"@context":"https://schema.org","a":"x". "b":&#039;y&#039;};"#,
        "{'@context':'https://schema.org','a':'x'\n b:'y',;",
        r#"{"@context":"https://schema.org","a"："x"，"b":"y"}"#,
    ] {
        let closing = assert_extracts(&[], &script(json), r#"[] s:a "x"; s:b "y" ."#);
        assert!(closing.ends_with("repaired: 1 broken-jsonld\n"), "{json}: {closing}");
    }
}

#[test]
fn data_that_the_standard_ignores_is_read_where_its_meaning_is_plain() {
    let sound = r#"{"@context":"https://schema.org","@type":"Event","name":"Fair"}"#;
    for (page, repair) in [
        (script(r#"{"@type":"Event","name":"Fair"}"#), "missing-jsonld-context"),
        (script(&format!(r#"{{"0":{sound}}}"#)), "wrapped-jsonld"),
        (script(&sound.replace("@type", "@Type")), "jsonld-keyword-case"),
        (script(sound).replace("ld+json", "json+ld"), "jsonld-script-type"),
        (format!("<script type=application/ld+json/>{sound}</script>"), "jsonld-script-type"),
    ] {
        assert!(assert_extracts(&[], &page, r#"[] a s:Event; s:name "Fair" ."#).contains(repair), "{page}");
        assert!(!html2rdf(&["--strict"], &page).ok().contains("schema.org/Event"), "{page}");
    }
    assert!(assert_extracts(&[], &script(r#"{"type":"Widget","name":"x"}"#), "").contains("undefined-jsonld-term"));
}

#[test]
fn a_missing_comma_after_a_number_or_an_object_loses_nothing() {
    let json = "{'@context':'http://schema.org','a':1 'b':'x'}[{'@context':'http://schema.org','b':'y'}]";
    assert_extracts(&[], &script(json), r#"[] s:a 1; s:b "x" . [] s:b "y" ."#);
}
