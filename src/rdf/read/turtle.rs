//! Turtle and TriG, a statement at a time.
//!
//! What the [`Expander`] gives up on goes to Rio. Rio cannot go on after a mistake, so each such
//! statement gets a parser of its own.

use std::io;

use encoding_rs::UTF_8;
use rio_api::model::{self as model, GraphName, Subject};

use super::Line;
use super::context::{Context, Failure};
use super::delivery::{Delivery, as_text};
use super::expander::Expander;
use super::labels::Labels;
use super::mend::mend_statement;
use super::ntriples::Respeller;
use super::statements::Piece;
use super::text::{Chunk, count_lines};
use super::tokens::Repairs;
use super::{outline, rio};
use crate::rdf::vocabulary::RDF_REST;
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
    /// Lines from Rio whose objects may yet prove to be cut off. One that is too long is empty.
    held: [Vec<u8>; 2],
    held_count: usize,
    expanded: String,
}

impl<'a, 'd> Statements<'a, 'd> {
    pub(super) fn new(context: Context, delivery: &'a mut Delivery<'d>) -> Self {
        let (labels, held, expanded) = Default::default();
        Self { context, delivery, graph: Ok(None), delivered: 0, labels, held, held_count: 0, expanded }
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
            Piece::Triples if self.is_stray_quad(text) => {
                self.delivery.respell(&as_text(text), statement.line).map_err(Failure::Output)
            }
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

    /// An input that was only guessed to be Turtle keeps its quads.
    fn is_stray_quad(&self, text: &[u8]) -> bool {
        let (repairs, out, limit) = (&mut Repairs::new(false), &mut Vec::new(), self.delivery.input.line_limit);
        self.delivery.input.format == Format::NQuads
            && (self.delivered, &self.graph) == (0, &Ok(None))
            && str::from_utf8(text).is_ok_and(|rest| Respeller { rest, base: None, repairs, out, limit }.line().is_ok())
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
        let is_mistake = |outcome: &Result<(), Failure>| matches!(outcome, Err(Failure::Syntax(..)));
        let mut outcome = self.parse(statement, statement.text);
        let simplified = is_mistake(&outcome).then(|| outline::simplified(statement.text)).flatten();
        if let Some(text) = &simplified {
            outcome = self.parse(statement, text);
        }
        let text = simplified.as_deref().unwrap_or(statement.text);
        match is_mistake(&outcome).then(|| mend_statement(text, repairs)).flatten() {
            Some(mended) => self.parse(statement, &mended),
            None => outcome,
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
        let context = self.context.clone();
        let outcome = rio::parse(text, end, &context, &mut |quad| {
            seen += 1;
            if statement.piece == Piece::GraphStart && quad.predicate.iri == PROBE {
                self.open_graph(quad.graph_name, &mut labels);
            } else if seen > self.delivered {
                // A triple shows that the one before was whole, unless it only links to a collection's next item.
                if self.held_count != 1 || quad.predicate.iri != RDF_REST {
                    self.release(statement.line)?;
                }
                self.hold(quad, &mut labels)?;
            }
            Ok(())
        });
        if let (Err(halt), 1..) = (&outcome, self.held_count) {
            let whole = rio::count_whole(text, halt.at, &self.context);
            self.held_count = self.held_count.min(whole.saturating_sub(self.delivered));
        }
        self.release(statement.line)?;
        outcome.map_err(|halt| halt.failure)
    }

    fn open_graph(&mut self, name: Option<GraphName<'_>>, labels: &mut Labels<'_>) {
        let mut spelled = Vec::new();
        match name {
            Some(GraphName::NamedNode(node)) => canonical::push_iri(&mut spelled, node.iri),
            Some(GraphName::BlankNode(node)) => {
                canonical::push_term(&mut spelled, labels.of_rio(node.id, &mut self.labels[0]))
            }
            None => {}
        }
        self.graph = Ok(name.map(|_| as_text(&spelled).into_owned()));
    }

    fn hold(&mut self, quad: model::Quad<'_>, labels: &mut Labels<'_>) -> Result<(), Failure> {
        let unsupported = || Err(Failure::mistake("RDF 1.2 triple terms are not supported"));
        let [subject_label, object_label] = &mut self.labels;
        let subject = match quad.subject {
            Subject::NamedNode(node) => Term::Iri(node.iri),
            Subject::BlankNode(node) => labels.of_rio(node.id, subject_label),
            Subject::Triple(_) => return unsupported(),
        };
        let object = match quad.object {
            model::Term::NamedNode(node) => Term::Iri(node.iri),
            model::Term::BlankNode(node) => labels.of_rio(node.id, object_label),
            model::Term::Literal(model::Literal::Simple { value }) => Term::string(value),
            model::Term::Literal(model::Literal::Typed { value, datatype }) => Term::typed(value, datatype.iri),
            model::Term::Literal(model::Literal::LanguageTaggedString { value, language }) => {
                Term::Literal(Literal { value, annotation: Annotation::Language(language) })
            }
            model::Term::Triple(_) => return unsupported(),
        };
        let line = &mut self.held[self.held_count];
        self.held_count += 1;
        line.clear();
        if canonical::fits(object, self.delivery.input.line_limit) {
            let graph = self.graph.as_ref().ok().and_then(Option::as_deref).map(canonical::parse_resource);
            canonical::push_quad_as_read(line, &Quad { subject, predicate: quad.predicate.iri, object, graph });
        }
        Ok(())
    }

    fn release(&mut self, number: u64) -> Result<(), Failure> {
        for held in &self.held[..std::mem::take(&mut self.held_count)] {
            self.delivered += 1;
            // Rio checks neither the IRI that a prefixed name makes, nor whether a datatype needs a language.
            let text = as_text(held);
            match Line::scan(&text) {
                Some(line) => self.delivery.line(line, number).map_err(Failure::Output)?,
                None if text.is_empty() => self.delivery.refuse(number),
                None => self.delivery.respell(text.trim_end(), number).map_err(Failure::Output)?,
            }
        }
        Ok(())
    }
}
