//! What the meaning of a Turtle or TriG statement depends on: base, prefixes and graph.

use std::fmt::Write as _;
use std::io;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use oxiri::Iri;
use rio_api::model::Subject;
use rio_api::parser::TriplesParser;
use rio_turtle::{TurtleError, TurtleParser};

use super::mend::mend_statement;
use super::rio;
use super::statements::Piece;
use super::tokens::Repairs;
use crate::iri::Base;
use crate::report::{Class, Kind};

static PREFIX_LIMIT: Kind = Kind::new(Class::Loss, "prefix-limit");

const MOST_PREFIXES: usize = 4096;
const MOST_PREFIX_BYTES: usize = 1 << 20;
/// Each relative `@base` can add to the one before.
const LONGEST_BASE: usize = 8 << 10;
/// The longest number or language tag that may run into a prefix with no space between them.
const LONGEST_LEAD: usize = 64;

/// Why a statement was given up.
pub(super) enum Failure {
    /// A mistake, so many lines into the statement.
    Syntax(u64, String),
    Limit(&'static Kind, String),
    Output(io::Error),
}

impl Failure {
    pub(super) fn mistake(message: &str) -> Self {
        Self::Syntax(0, message.to_owned())
    }
}

#[derive(Clone, Default)]
pub(super) struct Context {
    pub base: Option<Iri<String>>,
    prefixes: Arc<HashMap<String, String>>,
    prefix_bytes: usize,
    /// The text that opened the current graph, and its number among the pieces.
    pub graph: Option<(Arc<[u8]>, u64)>,
}

impl Context {
    pub(super) fn new(base: Option<&Base>) -> Self {
        Self { base: base.map(|base| Iri::parse_unchecked(base.as_str().to_owned())), ..Self::default() }
    }

    #[inline]
    pub(super) fn namespace(&self, prefix: &str) -> Option<&str> {
        self.prefixes.get(prefix).map(String::as_str)
    }

    /// The declarations of the prefixes that `statement` may use, on one line.
    pub(super) fn declarations(&self, statement: &[u8]) -> String {
        let (mut text, mut declared) = (String::new(), HashSet::default());
        let is_in_prefix = |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-.".contains(byte);
        for colon in memchr::memchr_iter(b':', statement) {
            let word = colon - statement[..colon].iter().rev().take_while(is_in_prefix).count();
            for start in (word..=colon).take(LONGEST_LEAD) {
                if let Ok(prefix) = str::from_utf8(&statement[start..colon])
                    && let Some(namespace) = self.namespace(prefix)
                    && declared.insert(prefix)
                {
                    let _ = write!(text, "@prefix {prefix}: <{namespace}> . ");
                }
            }
        }
        text
    }

    /// Moves past a piece that is not triples, or says why it cannot stand here.
    pub(super) fn follow(
        &mut self,
        piece: Piece,
        text: &[u8],
        number: u64,
        repairs: &mut Repairs,
    ) -> Result<(), Failure> {
        match (piece, &self.graph) {
            (Piece::GraphEnd, _) => self.graph.take().map(drop).ok_or_else(|| Failure::mistake("no graph is open")),
            (Piece::GraphStart, _) => match self.graph.replace((text.into(), number)) {
                Some(_) => Err(Failure::mistake("the graph before this one is not closed")),
                None => Ok(()),
            },
            (_, Some(_)) => Err(Failure::mistake("a directive cannot stand inside a graph")),
            (_, None) => {
                self.declare(text).or_else(|failure| self.declare(&mend_statement(text, repairs).ok_or(failure)?))
            }
        }
    }

    fn declare(&mut self, directive: &[u8]) -> Result<(), Failure> {
        // The parser shows its base only by resolving against it.
        let is_base = directive.iter().find(|&&byte| byte != b'@').is_some_and(|byte| byte.eq_ignore_ascii_case(&b'b'));
        let text = [directive, if is_base { b" <> <> <> ." } else { b"" }].concat();
        let (mut parser, mut base) = (TurtleParser::new(&text[..], self.base.clone()), None);
        let outcome = parser.parse_all::<TurtleError>(&mut |triple| {
            if let Subject::NamedNode(node) = triple.subject {
                base.get_or_insert_with(|| Iri::parse_unchecked(node.iri.to_owned()));
            }
            Ok(())
        });
        outcome.map_err(|error| rio::explain(&error, 0, directive))?;
        if is_base {
            // A base that is refused leaves none, lest later IRIs be resolved against the wrong one.
            self.base = base.filter(|base| base.len() <= LONGEST_BASE);
            let refusal = || Failure::Limit(&PREFIX_LIMIT, format!("the base is longer than {LONGEST_BASE} bytes"));
            return self.base.as_ref().map(drop).ok_or_else(refusal);
        }
        for (prefix, namespace) in parser.prefixes() {
            let prefixes = Arc::make_mut(&mut self.prefixes);
            self.prefix_bytes -= prefixes.remove(prefix).map_or(0, |old| prefix.len() + old.len());
            let size = prefix.len() + namespace.len();
            if prefixes.len() == MOST_PREFIXES || self.prefix_bytes + size > MOST_PREFIX_BYTES {
                let message = format!("more than {MOST_PREFIXES} prefixes, or {MOST_PREFIX_BYTES} bytes of them");
                return Err(Failure::Limit(&PREFIX_LIMIT, message));
            }
            self.prefix_bytes += size;
            prefixes.insert(prefix.clone(), namespace.clone());
        }
        Ok(())
    }
}
