//! Turtle and TriG, a statement at a time.
//!
//! What the [`Expander`] gives up on goes to Rio. Rio cannot go on after a mistake, so each such
//! statement gets a parser of its own.

use std::io::{self, Read};

use encoding_rs::UTF_8;
use rio_api::model::{self as rio, GraphName, Subject};
use rio_api::parser::QuadsParser;
use rio_turtle::{TriGParser, TurtleError};

use super::Line;
use super::context::{Context, Failure};
use super::delivery::{Delivery, as_text};
use super::expander::Expander;
use super::labels::Labels;
use super::mend::mend_statement;
use super::statements::Piece;
use super::text::{Chunk, count_lines};
use super::tokens::Repairs;
use crate::rdf::{Annotation, Format, Literal, Quad, Term, canonical};
use crate::report::Position;

/// The predicate of a made-up triple that shows which graph was opened.
const PROBE: &str = "soupline:probe";
const PROBE_END: &[u8] = b"<x:> <soupline:probe> <x:> }";

#[derive(Clone, Copy)]
struct Statement<'a> {
    piece: Piece,
    text: &'a [u8],
    /// Its place among the pieces of the input.
    number: u64,
    line: u64,
}

/// Reads the statements of one block.
pub(super) struct Statements<'a, 'd> {
    context: Context,
    delivery: &'a mut Delivery<'d>,
    /// The graph's name in canonical form; an error if that was unreadable.
    graph: Result<Option<String>, ()>,
    /// How many triples of the current statement were delivered.
    delivered: usize,
    labels: [String; 2],
    line: Vec<u8>,
    expanded: String,
}

impl<'a, 'd> Statements<'a, 'd> {
    pub(super) fn new(context: Context, delivery: &'a mut Delivery<'d>) -> Self {
        let (labels, line, expanded) = Default::default();
        Self { context, delivery, graph: Ok(None), delivered: 0, labels, line, expanded }
    }

    pub(super) fn read(mut self, chunk: &Chunk, pieces: &[(Piece, usize, usize)], first: u64) -> io::Result<()> {
        if let Some((text, number)) = &self.context.graph.clone() {
            // The block that holds this text has delivered and reported all there is in it.
            self.delivered = usize::MAX;
            let statement = Statement { piece: Piece::GraphStart, text, number: *number, line: 0 };
            let _ = self.parse_or_mend(statement, &mut Repairs::new(self.delivery.input.repair));
        }
        let (mut line, mut counted) = (chunk.first_line, 0);
        for (&(piece, start, end), number) in pieces.iter().zip(first..) {
            line += count_lines(&chunk.bytes()[std::mem::replace(&mut counted, start)..start]);
            let statement = Statement { piece, text: &chunk.bytes()[start..end], number, line };
            let mut repairs = Repairs::new(self.delivery.input.repair);
            match self.statement(statement, &mut repairs) {
                Ok(()) => repairs.report(Position::Line(line), self.delivery.report),
                Err(Failure::Output(error)) => return Err(error),
                Err(Failure::Limit(kind, message)) => self.delivery.report.note(kind, Position::Line(line), message),
                Err(Failure::Syntax(offset, message)) => {
                    let text = statement.text.trim_ascii_end();
                    self.delivery.reject(text, line + offset.min(count_lines(text)), message);
                }
            }
        }
        Ok(())
    }

    fn statement(&mut self, statement: Statement<'_>, repairs: &mut Repairs) -> Result<(), Failure> {
        let Statement { piece, text, number, .. } = statement;
        self.delivered = 0;
        match piece {
            Piece::Blank => Ok(()),
            Piece::Triples | Piece::LastTriples if self.graph.is_err() => {
                Err(Failure::mistake("its graph could not be opened"))
            }
            Piece::Triples | Piece::LastTriples if self.expand(statement).map_err(Failure::Output)? => Ok(()),
            Piece::Triples | Piece::LastTriples => self.parse_or_mend(statement, repairs),
            Piece::GraphStart => {
                let followed = self.context.follow(piece, text, number, repairs);
                self.parse_or_mend(statement, repairs).and(followed)
            }
            Piece::GraphEnd => {
                self.graph = Ok(None);
                self.context.follow(piece, text, number, repairs)
            }
            Piece::Directive | Piece::SparqlDirective => self.context.follow(piece, text, number, repairs),
        }
    }

    /// Delivers as much as the expander can, and says whether that was all.
    fn expand(&mut self, statement: Statement<'_>) -> io::Result<bool> {
        let Statement { piece, text, number, line } = statement;
        let triples = if piece == Piece::Triples { text.strip_suffix(b".") } else { Some(text) };
        let Some(rest) = &triples.and_then(|text| UTF_8.decode_without_bom_handling_and_without_replacement(text))
        else {
            return Ok(false);
        };
        let mut error = None;
        let take = |expanded: Line<'_>| {
            self.delivered += 1;
            self.delivery.line(expanded, line).map_err(|failed| error = Some(failed)).ok()
        };
        let (labels, graph) = (Labels::new(text, number), self.graph.as_ref().ok().and_then(Option::as_deref));
        let expander = Expander { rest, context: &self.context, labels, graph, lines: &mut self.expanded, take };
        let is_whole = expander.triples().is_some();
        error.map_or(Ok(is_whole), Err)
    }

    fn parse_or_mend(&mut self, statement: Statement<'_>, repairs: &mut Repairs) -> Result<(), Failure> {
        if statement.piece == Piece::GraphStart {
            self.graph = Err(());
            if self.delivery.input.format == Format::Turtle {
                return Err(Failure::mistake("Turtle has no graphs; --from trig reads them"));
            }
        }
        match self.parse(statement, statement.text) {
            Err(failure @ Failure::Syntax(..)) => match mend_statement(statement.text, repairs) {
                Some(mended) => self.parse(statement, &mended),
                None => Err(failure),
            },
            outcome => outcome,
        }
    }

    /// Parses `text` in place of the statement's own, and passes over the triples that were delivered.
    fn parse(&mut self, statement: Statement<'_>, text: &[u8]) -> Result<(), Failure> {
        let (mut labels, mut seen) = (Labels::new(statement.text, statement.number), 0);
        let end = match statement.piece {
            Piece::GraphStart => PROBE_END,
            Piece::LastTriples => b" .",
            _ => b"",
        };
        let declarations = self.context.declarations(text);
        TriGParser::new(declarations.as_bytes().chain(text).chain(end), self.context.base.clone()).parse_all(
            &mut |quad| {
                seen += 1;
                if statement.piece == Piece::GraphStart && quad.predicate.iri == PROBE {
                    self.open_graph(quad.graph_name, &mut labels);
                    Ok(())
                } else if seen > self.delivered {
                    self.delivered = seen;
                    self.deliver(quad, &mut labels, statement.line)
                } else {
                    Ok(())
                }
            },
        )
    }

    fn open_graph(&mut self, name: Option<GraphName<'_>>, labels: &mut Labels<'_>) {
        self.line.clear();
        match name {
            Some(GraphName::NamedNode(node)) => canonical::push_iri(&mut self.line, node.iri),
            Some(GraphName::BlankNode(node)) => {
                canonical::push_term(&mut self.line, labels.of_rio(node.id, &mut self.labels[0]))
            }
            None => {}
        }
        self.graph = Ok(name.map(|_| as_text(&self.line).into_owned()));
    }

    fn deliver(&mut self, quad: rio::Quad<'_>, labels: &mut Labels<'_>, number: u64) -> Result<(), Failure> {
        let unsupported = || Err(Failure::mistake("RDF 1.2 triple terms are not supported"));
        let [subject_label, object_label] = &mut self.labels;
        let subject = match quad.subject {
            Subject::NamedNode(node) => Term::Iri(node.iri),
            Subject::BlankNode(node) => labels.of_rio(node.id, subject_label),
            Subject::Triple(_) => return unsupported(),
        };
        let object = match quad.object {
            rio::Term::NamedNode(node) => Term::Iri(node.iri),
            rio::Term::BlankNode(node) => labels.of_rio(node.id, object_label),
            rio::Term::Literal(rio::Literal::Simple { value }) => Term::string(value),
            rio::Term::Literal(rio::Literal::Typed { value, datatype }) => Term::typed(value, datatype.iri),
            rio::Term::Literal(rio::Literal::LanguageTaggedString { value, language }) => {
                Term::Literal(Literal { value, annotation: Annotation::Language(language) })
            }
            rio::Term::Triple(_) => return unsupported(),
        };
        if !canonical::fits(object, self.delivery.input.line_limit) {
            self.delivery.refuse(number);
            return Ok(());
        }
        let graph = self.graph.as_ref().ok().and_then(Option::as_deref).map(canonical::parse_resource);
        self.line.clear();
        canonical::push_quad_as_read(&mut self.line, &Quad { subject, predicate: quad.predicate.iri, object, graph });
        // Rio checks neither the IRI that a prefixed name makes, nor whether a datatype needs a language.
        let text = as_text(&self.line);
        let outcome = match Line::scan(&text) {
            Some(line) => self.delivery.line(line, number),
            None => self.delivery.respell(text.trim_end(), number),
        };
        outcome.map_err(Failure::Output)
    }
}

/// Whether `text` is the start of a TriG document, and whether it is a whole one.
pub(super) fn try_parse(text: &[u8], context: &Context) -> (bool, bool) {
    let outcome = TriGParser::new(text, context.base.clone()).parse_all::<TurtleError>(&mut |_| Ok(()));
    let stops_at_end = |error: &TurtleError| error.to_string().starts_with("premature end of file");
    (outcome.as_ref().err().is_none_or(stops_at_end), outcome.is_ok())
}
