//! Joining identities.

use crate::{ntmerge, rdf, sort_unique};

const PREFIXES: &str = "@prefix : <http://e/> . @prefix f: <http://xmlns.com/foaf/0.1/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n";

#[track_caller]
fn assert_smushed(flags: &[&str], input: &str, expected: &str) {
    let smushed = ntmerge(flags, format!("{PREFIXES}{input}")).ok();
    rdf::assert_graph(&smushed, &format!("{PREFIXES}{expected}"));
    assert_eq!(ntmerge(flags, &smushed).ok(), smushed);
}

#[test]
fn shared_values_join_transitively_and_an_iri_wins() {
    assert_smushed(
        &["--smush"],
        "_:a f:mbox <mailto:a@e> ; f:nick 'a' . _:b f:mbox <mailto:a@e> ; f:weblog :w . :z f:weblog :w . :y f:weblog :w .
         :other f:knows _:a, :z ; f:homepage :w . _:b { :z :p _:b } :z { :k :p 1 }",
        ":y f:mbox <mailto:a@e> ; f:nick 'a' ; f:weblog :w ; owl:sameAs :z . :other f:knows :y ; f:homepage :w .
         :y { :y :p :y } :z { :k :p 1 }",
    );
}

#[test]
fn junk_joins_nobody() {
    let facts = "f:mbox <mailto:>, '' ; f:homepage <http://> ; f:mbox_sha1sum ' ', '08445A31A78661B5C746FEFF39A9DB6E4E2CC5CF' .";
    let input = format!(":a {facts} :b {facts}");
    assert_smushed(&["--smush"], &input, &input);
}

#[test]
fn other_properties_and_same_as_join_only_when_asked() {
    let input = ":a :id 1 . :b :id 1 . :d owl:sameAs :c . :d :p 2 . :e f:mbox :m . :f f:mbox :m .";
    assert_smushed(
        &["--smush"],
        input,
        ":a :id 1 . :b :id 1 . :d owl:sameAs :c ; :p 2 . :e f:mbox :m ; owl:sameAs :f .",
    );
    assert_smushed(
        &["--ifp", "http://e/id", "--same-as", "--no-foaf"],
        input,
        ":a :id 1 ; owl:sameAs :b . :c owl:sameAs :d ; :p 2 . :e f:mbox :m . :f f:mbox :m .",
    );
}

/// The least member of each node's class, found by repeating until nothing changes.
fn naive_classes(claims: &[(usize, usize, usize)], nodes: usize) -> Vec<usize> {
    let mut class: Vec<_> = (0..nodes).collect();
    let pairs = || claims.iter().flat_map(|a| claims.iter().map(move |b| (a, b)));
    while let Some((a, b)) = pairs().find(|(a, b)| a.1 == b.1 && class[a.2] == class[b.2] && class[a.0] != class[b.0]) {
        let (low, high) = (class[a.0].min(class[b.0]), class[a.0].max(class[b.0]));
        class.iter_mut().filter(|member| **member == high).for_each(|member| *member = low);
    }
    class
}

#[test]
fn the_fixed_point_is_that_of_a_naive_search_at_any_budget() {
    const NODES: usize = 200;
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let claims: Vec<_> =
            (0..90 + 10 * seed).map(|_| (random.usize(..NODES), random.usize(..2), random.usize(..NODES))).collect();
        let line = |s: usize, p: usize, o: usize| {
            format!("<x:{s:03}> <http://xmlns.com/foaf/0.1/{}> <x:{o:03}> .\n", ["weblog", "openid"][p])
        };
        let class = naive_classes(&claims, NODES);
        let mut expected: String = claims.iter().map(|&(s, p, o)| line(class[s], p, class[o])).collect();
        for node in (0..NODES).filter(|&node| class[node] != node) {
            expected += &format!("<x:{:03}> <http://www.w3.org/2002/07/owl#sameAs> <x:{node:03}> .\n", class[node]);
        }
        let input: String = claims.iter().map(|&(s, p, o)| line(s, p, o)).collect();
        for memory in ["2K", "256M"] {
            assert_eq!(ntmerge(&["--smush", "--memory", memory], &input).ok(), sort_unique(expected.lines()));
        }
    }
}

#[test]
fn a_long_chain_of_consequences_is_followed_to_its_end() {
    let step = |n: usize| format!("_:a{} f:weblog _:a{n} . _:b{} f:weblog _:b{n} .\n", n + 1, n + 1);
    let input =
        format!("{PREFIXES}{} _:a0 f:mbox :m . _:b0 f:mbox :m .", (0..5000).rev().map(step).collect::<String>());
    assert_eq!(ntmerge(&["--smush", "--memory", "256K"], input).ok().lines().count(), 5001);
}
