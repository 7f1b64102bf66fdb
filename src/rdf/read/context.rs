//! What the meaning of a Turtle or TriG statement depends on: base, prefixes and graph.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::sync::Arc;

use oxiri::Iri;
use rio_api::model::Subject;
use rio_api::parser::TriplesParser;
use rio_turtle::{TurtleError, TurtleParser};

use super::mend::mend_statement;
use super::statements::Piece;
use super::tokens::Repairs;
use crate::iri::Base;

/// Each block, and each statement after a bad one, starts by declaring all prefixes again.
const PREFIX_LIMIT: usize = 4096;
const PREFIX_BYTES_LIMIT: usize = 1 << 20;

#[derive(Clone, Default)]
pub(super) struct Context {
    pub base: Option<Iri<String>>,
    prefixes: BTreeMap<String, String>,
    prefix_bytes: usize,
    /// The text that opened the current graph, and its number among the pieces.
    pub graph: Option<(Arc<[u8]>, u64)>,
}

impl Context {
    pub(super) fn new(base: Option<&Base>) -> Self {
        Self { base: base.map(|base| Iri::parse_unchecked(base.as_str().to_owned())), ..Self::default() }
    }

    /// The declarations of all prefixes, on one line, and how many they are.
    pub(super) fn declarations(&self) -> (String, usize) {
        let mut text = String::new();
        for (prefix, namespace) in &self.prefixes {
            let _ = write!(text, "@prefix {prefix}: <{namespace}> . ");
        }
        (text, self.prefixes.len())
    }

    /// Moves past a piece that is not triples, or says why it cannot stand here.
    pub(super) fn follow(
        &mut self,
        piece: Piece,
        text: &[u8],
        number: u64,
        repairs: &mut Repairs,
    ) -> Result<(), String> {
        match (piece, &self.graph) {
            (Piece::GraphEnd, _) => self.graph.take().map(drop).ok_or_else(|| "no graph is open".to_owned()),
            (Piece::GraphStart, _) => match self.graph.replace((text.into(), number)) {
                Some(_) => Err("the graph before this one is not closed".to_owned()),
                None => Ok(()),
            },
            (_, Some(_)) => Err("a directive cannot stand inside a graph".to_owned()),
            (_, None) => {
                self.declare(text).or_else(|message| self.declare(&mend_statement(text, repairs).ok_or(message)?))
            }
        }
    }

    fn declare(&mut self, directive: &[u8]) -> Result<(), String> {
        // The parser shows its base only by resolving against it.
        let is_base = directive.iter().find(|&&byte| byte != b'@').is_some_and(|byte| byte.eq_ignore_ascii_case(&b'b'));
        let text = [directive, if is_base { b" <> <> <> ." } else { b"" }].concat();
        let (mut parser, mut base) = (TurtleParser::new(&text[..], self.base.clone()), None);
        let parsed = parser.parse_all::<TurtleError>(&mut |triple| {
            if let Subject::NamedNode(node) = triple.subject {
                base.get_or_insert_with(|| Iri::parse_unchecked(node.iri.to_owned()));
            }
            Ok(())
        });
        parsed.map_err(|error| describe(&error))?;
        if is_base {
            self.base = base;
        }
        for (prefix, namespace) in parser.prefixes() {
            let replaced = self.prefixes.remove(prefix).map_or(0, |old| prefix.len() + old.len());
            self.prefix_bytes -= replaced;
            let size = prefix.len() + namespace.len();
            if self.prefixes.len() == PREFIX_LIMIT || self.prefix_bytes + size > PREFIX_BYTES_LIMIT {
                return Err(format!(
                    "prefix-limit: more than {PREFIX_LIMIT} prefixes, or {PREFIX_BYTES_LIMIT} bytes of them"
                ));
            }
            self.prefix_bytes += size;
            self.prefixes.insert(prefix.clone(), namespace.clone());
        }
        Ok(())
    }
}

/// The parser's message without its position, which is not one in the input.
pub(super) fn describe(error: &TurtleError) -> String {
    let message = error.to_string();
    match message.rsplit_once(" on line ").map_or(&*message, |(message, _)| message) {
        "premature end of file" => "the statement is not complete".to_owned(),
        message if message.ends_with("No scheme found in an absolute IRI") => format!("{message}; --base names a base"),
        message if message.contains("nested constructions") => "nesting-limit: brackets are nested too deep".to_owned(),
        message => message.to_owned(),
    }
}
