//! `--to jsonl` and `--type`.

use serde_json::{Value, json};

use crate::{PAGE, assert_extracts, html2rdf, script};

fn lines(arguments: &[&str], page: &str) -> Vec<Value> {
    html2rdf(&[&["--to", "jsonl"], arguments].concat(), page).ok().lines().map(|line| line.parse().unwrap()).collect()
}

fn items(arguments: &[&str], page: &str) -> Vec<Value> {
    lines(arguments, page).into_iter().map(|line| line["item"].clone()).collect()
}

#[test]
fn all_syntaxes_have_one_shape() {
    let page = script(
        r#"{"@context":"https://schema.org","@type":"Product","name":["z","a"],"offers":{"@type":"Offer","url":"/o"}}"#,
    ) + r#"<div itemscope itemtype="https://schema.org/Product"><b itemprop=name>z</b>
            <p itemprop=offers itemscope itemtype=http://schema.org/Offer><a itemprop=url href=/o></a></p><b itemprop=name>a</b></div>
            <div vocab="http://schema.org/" typeof=Product><b property=name>z</b><b property=name>a</b>
            <p property=offers typeof=Offer><a property=url href=/o></a></p></div>"#;
    let item = json!({"@type": ["Product"], "name": ["z", "a"], "offers": [{"@type": ["Offer"], "url": ["http://example.org/o"]}]});
    let expected = ["jsonld", "microdata", "rdfa"].map(|syntax| json!({"url": PAGE, "syntax": syntax, "item": item}));
    assert_eq!(lines(&[], &page), expected);
}

#[test]
fn references_are_resolved_across_scripts_and_cycles_cut() {
    let page = script(r##"{"@context":"https://schema.org","@id":"#org","name":"Acme","member":{"@id":"#ann"}}"##)
        + &script(
            r##"{"@context":"https://schema.org","@graph":[{"@id":"#ann","worksFor":{"@id":"#org"}},
                {"author":{"@id":"#ann"},"url":"#org","price":19.99,"step":{"@list":["b","a","b"]},"og:title":"t"}]}"##,
        );
    let (ann, org) = (format!("{PAGE}#ann"), format!("{PAGE}#org"));
    let author = json!({"@id": ann, "worksFor": [{"@id": org, "name": ["Acme"], "member": [{"@id": ann}]}]});
    let expected =
        json!({"author": [author], "url": [org], "price": [19.99], "step": ["b", "a", "b"], "og:title": ["t"]});
    assert_eq!(items(&[], &page), [expected]);
}

#[test]
fn referenced_values_keep_document_order() {
    let page = "<b id=a itemprop=name>1</b><p itemscope itemtype=http://schema.org/Thing itemref='c a'><b itemprop=name>2</b></p>
        <b id=c itemprop=name>3</b>";
    assert_eq!(items(&[], page), [json!({"@type": ["Thing"], "name": ["1", "2", "3"]})]);
}

#[test]
fn type_keeps_items_at_any_depth_with_all_that_they_reach() {
    let page = script(
        r##"{"@context":"https://schema.org","@graph":[{"@type":"ItemList","item":{"name":"k","@type":"Product","brand":{"@id":"#b"}}},
            {"@id":"#b","name":"Acme"},{"@type":"ProductGroup"}]}"##,
    ) + "<p class=vcard><b class=fn>Ann</b>";
    for name in ["Product", "product", "schema:Product", "https://schema.org/Product", "Event,Product"] {
        assert_extracts(&["--type", name], &page, r#"[] a s:Product; s:name "k"; s:brand <#b> . <#b> s:name "Acme" ."#);
    }
    assert_extracts(&["--type", "http://e.org/Product"], &page, "");
    let brand = json!({"@id": format!("{PAGE}#b"), "name": ["Acme"]});
    assert_eq!(items(&["--type", "Product"], &page), [json!({"@type": ["Product"], "name": ["k"], "brand": [brand]})]);
    assert_eq!(items(&["--type", "vcard:VCard"], &page)[0]["vcard:fn"], json!(["Ann"]));
}

#[test]
fn type_follows_an_item_through_many_windows() {
    let values: String = (0..500).map(|n| format!("<b itemprop=name>{n}</b>")).collect();
    let page = format!("<div itemscope itemtype=http://schema.org/Product>{values}</div><div itemscope>{values}</div>");
    assert_eq!(html2rdf(&["--type", "Product", "--window", "2K"], page).ok().lines().count(), 501);
}

#[test]
fn long_chains_and_shared_items_meet_a_limit_and_lose_nothing() {
    let node =
        |n: usize| format!(r##"{{"@id":"#{n}","name":"n{n}","a":{{"@id":"#{0}"}},"b":{{"@id":"#{0}"}}}}"##, n + 1);
    let nodes: Vec<_> = (0..200).map(node).collect();
    let outcome = html2rdf(
        &["--to", "jsonl"],
        script(&format!(r#"{{"@context":"http://schema.org","@graph":[{}]}}"#, nodes.join(","))),
    );
    assert!(outcome.stderr.contains("item-limit") && outcome.stdout.len() < 30 << 20);
    assert!((0..200).all(|n| outcome.text().contains(&format!("\"n{n}\""))));
    outcome.text().lines().for_each(|line| drop(line.parse::<Value>().unwrap()));
}
