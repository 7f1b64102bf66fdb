//! The W3C's GRDDL test cases, read offline from a folder that stands for their site.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::rdf::{isomorphic, parse_lines, text};
use crate::run;
use crate::support::suite::{Suite, shared};

const SITE: &str = "http://www.w3.org/2001/sw/grddl-wg/";
const SCHEMA: &str = "http://www.w3.org/2000/10/rdf-tests/rdfcore/testSchema#";

fn graph(file: &Path, base: &str) -> Result<Vec<oxrdf::Quad>, String> {
    parse_lines(run("ntmerge", &["--from", "rdfxml", "--base", base, file.to_str().unwrap()]).ok())
}

#[test]
#[ignore = "needs the public suites and libxslt"]
fn grddl() {
    let folder = shared("suites/grddl");
    let file = |url: &str| -> PathBuf { folder.join(url.strip_prefix(SITE).unwrap_or("elsewhere")) };
    let manifest = graph(&folder.join("td/grddl-tests-normative.rdf"), SITE).unwrap();
    let documents = |property: &str| -> BTreeMap<String, &str> {
        let quads = manifest.iter().filter(|quad| quad.predicate.as_str().strip_prefix(SCHEMA) == Some(property));
        quads.map(|quad| (quad.subject.to_string(), text(&quad.object))).collect()
    };
    let (inputs, outputs) = (documents("inputDocument"), documents("outputDocument"));
    let has_input = |url: &str| ["", ".html", ".xml"].iter().any(|end| file(&format!("{url}{end}")).is_file());

    let mut suite = Suite::new("grddl");
    suite.skip_group("cases without input", inputs.values().filter(|url| !has_input(url)).count());
    for (case, input) in inputs.iter().filter(|(_, url)| has_input(url)) {
        let output = file(outputs[case]);
        let output = if output.is_file() { output } else { output.with_added_extension("rdf") };
        let outcome =
            run("grddl-links", &["--apply", "--offline", "--map", &format!("{SITE}={}", folder.display()), input]);
        let same = parse_lines(outcome.text()).and_then(|actual| isomorphic(&actual, &graph(&output, input)?));
        let same = same.and(if outcome.status == 0 { Ok(()) } else { Err("the exit status is not 0".into()) });
        let name = case.trim_end_matches('>').rsplit('#').next().unwrap();
        suite.case(name, same.map_err(|why| format!("{why}\n{}", outcome.stderr)));
    }
    suite.finish(68);
}
