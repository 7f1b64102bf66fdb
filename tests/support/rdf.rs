//! An independent, strict view of RDF: parsing, comparing graphs, and reading W3C manifests.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};

use oxrdf::dataset::CanonicalizationAlgorithm;
use oxrdf::vocab::rdf;
use oxrdf::{Dataset, NamedOrBlankNodeRef, Quad, Term, TermRef};
use oxttl::{NQuadsParser, TriGParser};

pub const MF: &str = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#";

/// The quads of N-Triples or N-Quads, in order and with any duplicates.
pub fn parse_lines(text: impl AsRef<[u8]>) -> Result<Vec<Quad>, String> {
    NQuadsParser::new().for_slice(text.as_ref()).collect::<Result<_, _>>().map_err(|error| error.to_string())
}

/// The quads of Turtle or TriG.
pub fn parse_turtle(text: impl AsRef<[u8]>, base: &str) -> Result<Vec<Quad>, String> {
    let parser = TriGParser::new().with_base_iri(base).map_err(|error| error.to_string())?;
    parser.for_slice(text.as_ref()).collect::<Result<_, _>>().map_err(|error| error.to_string())
}

/// The quads of a file in any of those four formats, by its extension.
pub fn parse_file(path: &Path, base: &str) -> Result<Vec<Quad>, String> {
    let text = fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("nt" | "nq") => parse_lines(text),
        _ => parse_turtle(text, base),
    }
}

/// Succeeds if the two are the same but for order, duplicates and the names of blank nodes.
pub fn isomorphic(actual: &[Quad], expected: &[Quad]) -> Result<(), String> {
    let [actual, expected] = [actual, expected].map(|quads| {
        let mut dataset: Dataset = quads.iter().collect();
        dataset.canonicalize(CanonicalizationAlgorithm::Unstable);
        dataset
    });
    if actual == expected {
        return Ok(());
    }
    let only_in = |these: &Dataset, those: &Dataset| {
        let mut lines: Vec<_> =
            these.iter().filter(|&quad| !those.contains(quad)).map(|quad| format!("  {quad}\n")).collect();
        lines.sort();
        lines.truncate(20);
        lines.concat()
    };
    Err(format!(
        "the graphs differ\nunexpected:\n{}missing:\n{}",
        only_in(&actual, &expected),
        only_in(&expected, &actual)
    ))
}

/// Asserts that `lines` are valid N-Triples or N-Quads and say what `turtle` says.
/// That may be TriG, and has the base `http://example.org/page`.
#[track_caller]
pub fn assert_graph(lines: &str, turtle: &str) {
    let actual = parse_lines(lines).unwrap_or_else(|error| panic!("{error} in:\n{lines}"));
    let expected = parse_turtle(turtle, "http://example.org/page").expect("the expected graph parses");
    if let Err(difference) = isomorphic(&actual, &expected) {
        panic!("{difference}");
    }
}

/// A Turtle file that describes tests. Properties are named by their whole IRI.
pub struct Manifest {
    quads: Vec<Quad>,
    folder: PathBuf,
    folder_iri: String,
}

impl Manifest {
    /// Reads the manifest at `path`, whose own IRI is `iri`.
    #[track_caller]
    pub fn read(path: &Path, iri: &str) -> Self {
        let folder_iri = iri[..=iri.rfind('/').unwrap()].to_owned();
        Self { quads: parse_file(path, iri).unwrap(), folder: path.parent().unwrap().to_owned(), folder_iri }
    }

    /// The tests of `mf:entries`, whether that is a list or a set.
    pub fn entries(&self) -> Vec<&Term> {
        self.members(&format!("{MF}entries"))
    }

    /// The manifests of `mf:include`.
    pub fn includes(&self) -> Vec<Self> {
        self.members(&format!("{MF}include")).iter().map(|iri| Self::read(&self.path(iri), text(iri))).collect()
    }

    /// All values of a property, in the order of the file.
    pub fn objects(&self, subject: &Term, property: &str) -> Vec<&Term> {
        let is_subject = |node: NamedOrBlankNodeRef<'_>| TermRef::from(node) == subject.as_ref();
        let quads = self.quads.iter().filter(|quad| quad.predicate == *property && is_subject(quad.subject.as_ref()));
        quads.map(|quad| &quad.object).collect()
    }

    /// The first value of a property.
    pub fn object(&self, subject: &Term, property: &str) -> Option<&Term> {
        self.objects(subject, property).first().copied()
    }

    /// The local name of a test's type, such as `TestTurtleEval`.
    pub fn kind(&self, test: &Term) -> &str {
        self.object(test, rdf::TYPE.as_str()).map_or("", local_name)
    }

    /// A test's `mf:action`.
    #[track_caller]
    pub fn action(&self, test: &Term) -> &Term {
        self.object(test, &format!("{MF}action")).expect("a test has an action")
    }

    /// A test's `mf:result`.
    pub fn result(&self, test: &Term) -> Option<&Term> {
        self.object(test, &format!("{MF}result"))
    }

    /// The file that an IRI near the manifest stands for.
    #[track_caller]
    pub fn path(&self, iri: &Term) -> PathBuf {
        let (mut folder, mut folder_iri) = (self.folder.as_path(), self.folder_iri.as_str());
        while !text(iri).starts_with(folder_iri) {
            folder = folder.parent().expect("the IRI is near the manifest");
            folder_iri = &folder_iri[..=folder_iri[..folder_iri.len() - 1].rfind('/').unwrap()];
        }
        folder.join(&text(iri)[folder_iri.len()..])
    }

    fn members(&self, property: &str) -> Vec<&Term> {
        let mut members = Vec::new();
        for mut node in self.quads.iter().filter(|quad| quad.predicate == *property).map(|quad| &quad.object) {
            while let Some(first) = self.object(node, rdf::FIRST.as_str()) {
                members.push(first);
                node = self.object(node, rdf::REST.as_str()).expect("a list goes on or ends");
            }
            members.extend((node.as_ref() != rdf::NIL.into()).then_some(node));
        }
        members
    }
}

/// An IRI, a label or a lexical form.
pub fn text(term: &Term) -> &str {
    match term {
        Term::NamedNode(node) => node.as_str(),
        Term::BlankNode(node) => node.as_str(),
        Term::Literal(literal) => literal.value(),
    }
}

/// What follows the last `#` or `/`.
pub fn local_name(term: &Term) -> &str {
    text(term).rsplit(['#', '/']).next().unwrap()
}
