//! Random queries over random graphs, against `spareval` run straight on the algebra.

use std::sync::Arc;

use fastrand::Rng;
use soupline::query::{Options, ParseOptions, Query};
use soupline::report::Report;
use spareval::{QueryEvaluator, QueryResults};
use spargebra::SparqlParser;

use crate::PREFIX;
use crate::library::{Given, dataset_of};
use crate::rdf::parse_lines;

const VARIABLES: [&str; 4] = ["?a", "?b", "?c", "?d"];

fn node(rng: &mut Rng) -> String {
    if rng.u8(..6) == 0 { format!(":n{}", rng.u8(..5)) } else { variable(rng).into() }
}

fn variable(rng: &mut Rng) -> &'static str {
    VARIABLES[rng.usize(..4)]
}

fn pattern(rng: &mut Rng, depth: u8) -> String {
    let inner = |rng: &mut Rng| pattern(rng, depth - 1);
    match if depth == 0 { rng.u8(..3) } else { rng.u8(..14) } {
        0 | 1 => format!("{} :p{} {} .", node(rng), rng.u8(..3), node(rng)),
        2 => {
            let paths = [":p0+", ":p1*", "(:p0/:p2?)+", "^:p1/:p2*", "(:p0|^:p1)+", ":p2?"];
            format!("{} {} {} .", variable(rng), paths[rng.usize(..paths.len())], variable(rng))
        }
        3 | 4 => format!("{{ {} }} {{ {} }}", inner(rng), inner(rng)),
        5 => format!("{{ {} }} UNION {{ {} }}", inner(rng), inner(rng)),
        6 | 7 => format!("{} OPTIONAL {{ {} }}", inner(rng), inner(rng)),
        8 => format!("{} MINUS {{ {} }}", inner(rng), inner(rng)),
        9 => format!("{} FILTER({} != {} || !BOUND({}))", inner(rng), variable(rng), node(rng), variable(rng)),
        10 => format!("{} FILTER NOT EXISTS {{ {} :p1 {} }}", inner(rng), node(rng), node(rng)),
        12 => format!("{} {} FILTER({} = {})", inner(rng), inner(rng), variable(rng), variable(rng)),
        11 => format!("{{ SELECT DISTINCT ?a ?b {{ {} }} }}", inner(rng)),
        _ => format!("{} VALUES {} {{ :n1 :n2 {} }}", inner(rng), variable(rng), ["UNDEF", ":n0"][rng.usize(..2)]),
    }
}

#[test]
fn answers_equal_those_of_the_plain_algebra() {
    let mut rng = Rng::with_seed(1);
    for round in 0..400 {
        let triple = |n: u8, rng: &mut Rng| {
            format!("<http://e/n{}> <http://e/p{}> <http://e/n{}> .\n", n % 5, rng.u8(..3), rng.u8(..5))
        };
        let data: String = (0..18).map(|n| triple(n, &mut rng)).collect();
        let text = format!("{PREFIX} SELECT ?a ?b ?c ?d {{ {} }}", pattern(&mut rng, 3));

        let (graph, parsed) =
            (oxrdf::Dataset::from_iter(parse_lines(&data).unwrap()), SparqlParser::new().parse_query(&text).unwrap());
        let evaluator = QueryEvaluator::new().without_optimizations();
        let Ok(QueryResults::Solutions(solutions)) = evaluator.prepare(&parsed).execute(&graph) else {
            panic!("{text}")
        };
        let cells = |solution: spareval::QuerySolution| {
            VARIABLES.map(|name| solution.get(&name[1..]).map(ToString::to_string).unwrap_or_default()).join("\t")
        };
        let mut expected: Vec<_> = solutions.map(|solution| cells(solution.unwrap())).collect();
        expected.sort();

        let (mut out, options) =
            (Vec::new(), Options { memory: if round % 4 == 0 { 1 } else { 1 << 20 }, ..Options::default() });
        let query = Query::parse(&text, &ParseOptions::default()).unwrap();
        query.answer(&dataset_of(Arc::new(Given(data.clone()))), &options, &mut out, &mut Report::default()).unwrap();
        let mut actual: Vec<_> = str::from_utf8(&out).unwrap().lines().skip(1).collect();
        actual.sort_unstable();
        assert_eq!(actual, expected, "{text}\n{data}");
    }
}
