//! The W3C's SPARQL 1.0 and 1.1 query suites, through the binary.

use std::fs;
use std::path::Path;

use oxrdf::vocab::xsd;
use oxrdf::{BlankNode, GraphName, Literal, NamedNode, Quad, Term};
use sparesults::{QueryResultsFormat, QueryResultsParser, SliceQueryResultsParserOutput};
use url::Url;

use crate::rdf::{MF, Manifest, isomorphic, local_name, parse_lines, text};
use crate::support::suite::{Suite, shared};
use crate::support::{Scratch, run};

const QT: &str = "http://www.w3.org/2001/sw/DataAccess/tests/test-query#";
const RS: &str = "http://www.w3.org/2001/sw/DataAccess/tests/result-set#";

type Row = Vec<(String, Term)>;

#[test]
#[ignore = "needs the public suites"]
fn sparql_1_0() {
    score("sparql10", &["sparql10/manifest.ttl"], 482);
}

#[test]
#[ignore = "needs the public suites"]
fn sparql_1_1() {
    score("sparql11", &["sparql11/manifest-sparql11-query.ttl", "sparql11/manifest-sparql11-results.ttl"], 338);
}

/// Every case must pass both in memory and with a budget at which everything spills.
fn score(name: &str, manifests: &[&str], cases: usize) {
    let mut suite = Suite::new(name);
    let read = |path: &&str| read_manifest(&shared(&format!("suites/rdf-tests/sparql/{path}")));
    let mut pending: Vec<_> = manifests.iter().map(read).collect();
    while let Some(manifest) = pending.pop() {
        pending.extend(manifest.includes());
        for test in manifest.entries() {
            let outcome = match manifest.kind(test) {
                kind if kind.contains("Syntax") => {
                    check_syntax(&manifest.path(manifest.action(test)), kind.starts_with("Positive"))
                }
                _ => ["256M", "1"].into_iter().try_for_each(|memory| evaluate(&manifest, test, memory)),
            };
            let folder = text(test).rsplit('/').nth(1).unwrap();
            suite.case(&format!("{folder}/{}", local_name(test)), outcome);
        }
    }
    suite.finish(cases);
}

fn read_manifest(path: &Path) -> Manifest {
    Manifest::read(path, Url::from_file_path(path).unwrap().as_str())
}

fn check_syntax(query: &Path, is_valid: bool) -> Result<(), String> {
    let outcome = run("sparql-lite", &["--explain", "-f", query.to_str().unwrap()], "");
    match (is_valid, outcome.status) {
        (true, 0) | (false, 2) => Ok(()),
        _ => Err(format!("status {}: {}", outcome.status, outcome.stderr)),
    }
}

fn evaluate(manifest: &Manifest, test: &Term, memory: &str) -> Result<(), String> {
    let files = |property: &str| manifest.objects(manifest.action(test), &format!("{QT}{property}"));
    let path = |iri: &Term| manifest.path(iri).to_str().unwrap().to_owned();
    let query = path(files("query")[0]);
    let mut arguments = vec!["--memory".to_owned(), memory.into(), "-f".into(), query.clone()];
    arguments.extend(files("data").into_iter().map(path));
    arguments.extend(files("graphData").into_iter().flat_map(|iri| ["--named".into(), path(iri)]));
    let answer = |flags: &[&str]| {
        let outcome = run(
            "sparql-lite",
            &arguments.iter().map(String::as_str).chain(flags.iter().copied()).collect::<Vec<_>>(),
            "",
        );
        if outcome.status == 0 { Ok(outcome.stdout) } else { Err(outcome.stderr) }
    };

    let result = manifest.path(manifest.result(test).unwrap());
    let (format, flag) = match result.extension().unwrap().to_str().unwrap() {
        "csv" => return same_csv(&answer(&["--to", "csv", "--raw-csv"])?, &fs::read(result).unwrap()),
        "srj" => (QueryResultsFormat::Json, "json"),
        "tsv" => (QueryResultsFormat::Tsv, "tsv"),
        _ => (QueryResultsFormat::Xml, "xml"),
    };
    let mut expected = if result.extension().is_some_and(|extension| extension == "ttl" || extension == "rdf") {
        let lines = run("ntmerge", &[&result], "").ok();
        match result_set(&lines) {
            Some(rows) => rows,
            None => return isomorphic(&parse_lines(answer(&[])?)?, &parse_lines(lines)?),
        }
    } else {
        parse_rows(format, &fs::read(result).unwrap())?
    };
    let mut actual = parse_rows(format, &answer(&["--to", flag])?)?;

    let query = fs::read_to_string(query).unwrap().to_uppercase();
    if manifest.object(test, &format!("{MF}resultCardinality")).is_some() {
        for rows in [&mut actual, &mut expected] {
            rows.sort_by_key(|row| format!("{row:?}"));
            rows.dedup();
        }
    }
    // The suites spell a computed number in no one way, so those are compared by value and datatype.
    if query.contains(" AS ") || query.contains("\tAS ") || format == QueryResultsFormat::Tsv {
        actual.iter_mut().chain(&mut expected).flatten().for_each(|(_, term)| respell_number(term));
    }
    let is_ordered = query.rsplit('}').next().is_some_and(|end| end.contains("ORDER BY"));
    isomorphic(&as_graph(&actual, is_ordered), &as_graph(&expected, is_ordered))
        .map_err(|why| format!("with --memory {memory}: {why}"))
}

/// A boolean is a row of its own.
fn parse_rows(format: QueryResultsFormat, bytes: &[u8]) -> Result<Vec<Row>, String> {
    match QueryResultsParser::from_format(format).for_slice(bytes).map_err(|error| error.to_string())? {
        SliceQueryResultsParserOutput::Boolean(answer) => Ok(vec![vec![(String::new(), Literal::from(answer).into())]]),
        SliceQueryResultsParserOutput::Solutions(solutions) => solutions
            .map(|solution| {
                let solution = solution.map_err(|error| error.to_string())?;
                Ok(by_name(solution.iter().map(|(name, term)| (name.as_str().to_owned(), term.clone())).collect()))
            })
            .collect(),
    }
}

fn by_name(mut row: Row) -> Row {
    row.sort_by(|a, b| a.0.cmp(&b.0));
    row
}

/// The rows of a graph in the result set vocabulary, if it is one.
fn result_set(lines: &str) -> Option<Vec<Row>> {
    let (quads, scratch) = (parse_lines(lines).unwrap(), Scratch::new());
    let set: Term = quads.iter().find(|quad| text(&quad.object) == format!("{RS}ResultSet"))?.subject.clone().into();
    let graph = read_manifest(Path::new(&scratch.file("result.nt", lines)));
    let one = |node: &Term, name: &str| graph.object(node, &format!("{RS}{name}"));
    if let Some(answer) = one(&set, "boolean") {
        return Some(vec![vec![(String::new(), answer.clone())]]);
    }
    let mut solutions = graph.objects(&set, &format!("{RS}solution"));
    solutions.sort_by_key(|solution| one(solution, "index").map(|index| text(index).parse::<usize>().unwrap()));
    let binding = |node: &Term| (text(one(node, "variable").unwrap()).to_owned(), one(node, "value").unwrap().clone());
    let row = |solution| by_name(graph.objects(solution, &format!("{RS}binding")).into_iter().map(binding).collect());
    Some(solutions.into_iter().map(row).collect())
}

fn respell_number(term: &mut Term) {
    if let Term::Literal(literal) = term
        && [xsd::INTEGER, xsd::DECIMAL, xsd::FLOAT, xsd::DOUBLE].contains(&literal.datatype())
        && let Ok(number) = literal.value().parse::<f64>()
    {
        *literal = Literal::new_typed_literal(number.to_string(), literal.datatype());
    }
}

/// Rows as a graph, to be compared up to the names of blank nodes. Equal rows become one with a count.
fn as_graph(rows: &[Row], is_ordered: bool) -> Vec<Quad> {
    let mut quads = Vec::new();
    for (index, row) in rows.iter().enumerate().filter(|(index, row)| is_ordered || !rows[..*index].contains(row)) {
        let number = if is_ordered { index } else { rows.iter().filter(|other| *other == row).count() };
        let (node, number) = (BlankNode::default(), ("#".to_owned(), Literal::from(number as u64).into()));
        for (name, term) in row.iter().chain([&number]) {
            quads.push(Quad::new(
                node.clone(),
                NamedNode::new_unchecked(format!("urn:{name}")),
                term.clone(),
                GraphName::DefaultGraph,
            ));
        }
    }
    quads
}

fn same_csv(actual: &[u8], expected: &[u8]) -> Result<(), String> {
    let [actual, expected] = [actual, expected].map(|bytes| {
        let cell = |cell: &str| if cell.starts_with("_:") { "_:".to_owned() } else { cell.to_owned() };
        String::from_utf8_lossy(bytes)
            .lines()
            .map(|line| line.split(',').map(cell).collect::<Vec<_>>())
            .collect::<Vec<_>>()
    });
    if actual == expected { Ok(()) } else { Err(format!("{actual:?} is not {expected:?}")) }
}
