//! Turtle and TriG, given to Rio a statement at a time.
//!
//! Rio cannot go on after a mistake, so a new parser takes over at the next statement.

use std::cell::Cell;
use std::fmt::Write as _;
use std::io::{self, BufReader, Chain, Cursor, Read};
use std::rc::Rc;

use rio_api::model::{self as rio, GraphName, Subject};
use rio_api::parser::{ParseError, QuadsParser};
use rio_turtle::{TriGParser, TurtleError};
use xxhash_rust::xxh3::xxh3_64;

use super::Line;
use super::context::{Context, describe};
use super::delivery::{Delivery, as_text};
use super::mend::mend_statement;
use super::statements::Piece;
use super::text::{Chunk, count_lines};
use super::tokens::Repairs;
use crate::rdf::{Annotation, Format, Literal, Quad, Term, canonical};
use crate::report::Position;

/// What follows each statement: more than the parser ever looks ahead.
const PADDING: &[u8] = b"        ";
/// The predicate of a made-up triple that shows which graph was opened.
const PROBE: &str = "soupline:probe";
const PROBE_END: &[u8] = b"<x:> <soupline:probe> <x:> }";

/// Why a statement was given up.
enum Failure {
    /// A mistake, so many lines into the statement.
    Syntax(u64, String),
    Output(io::Error),
}

impl From<TurtleError> for Failure {
    fn from(error: TurtleError) -> Self {
        Self::Syntax(error.textual_position().map_or(0, |at| at.line_number().saturating_sub(1)), describe(&error))
    }
}

/// The parts of the statement that the parser has yet to read.
#[derive(Clone, Default)]
struct Feed<'a>(Rc<Cell<[&'a [u8]; 3]>>);

impl Read for Feed<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut parts = self.0.get();
        let count = parts.iter_mut().find(|part| !part.is_empty()).map_or(Ok(0), |part| part.read(out));
        self.0.set(parts);
        count
    }
}

struct Parser<'a> {
    rio: TriGParser<BufReader<Chain<Cursor<String>, Feed<'a>>>>,
    feed: Feed<'a>,
    lines_fed: u64,
    /// The highest number that Rio has given to an anonymous node.
    anonymous: u64,
}

impl<'a> Parser<'a> {
    fn new(context: &Context) -> Result<Self, Failure> {
        let (feed, (declarations, count)) = (Feed::default(), context.declarations());
        feed.0.set([PADDING, &[], &[]]);
        let reader = BufReader::with_capacity(0, Cursor::new(declarations).chain(feed.clone()));
        let mut rio = TriGParser::new(reader, context.base.clone());
        (0..count).try_for_each(|_| rio.parse_step::<Failure>(&mut |_| Ok(())))?;
        Ok(Self { rio, feed, lines_fed: 0, anonymous: 0 })
    }

    /// Rio reads on after `PREFIX` and `BASE`, and never resumes once it has met the end.
    fn reusable(self) -> Option<Self> {
        (!self.rio.is_end()).then_some(self)
    }

    fn parse(
        &mut self,
        text: &'a [u8],
        end: &'static [u8],
        mut take: &mut dyn FnMut(rio::Quad<'_>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let lines = count_lines(text);
        self.feed.0.set([text, end, PADDING]);
        while !self.feed.0.get()[2].is_empty() {
            if self.rio.is_end() {
                return Err(Failure::Syntax(0, "the parser stopped early".to_owned()));
            }
            self.rio.parse_step(&mut take).map_err(|failure| match failure {
                Failure::Syntax(line, message) => Failure::Syntax(line.saturating_sub(self.lines_fed), message),
                failure => failure,
            })?;
        }
        self.lines_fed += lines;
        Ok(())
    }
}

/// Names the anonymous nodes of one statement, the same wherever a block begins.
struct Labels<'a> {
    text: &'a [u8],
    number: u64,
    /// Rio's count before this statement, and since.
    before: u64,
    highest: u64,
    /// Sets these names apart from any that the document spells out.
    hash: Option<u32>,
}

impl Labels<'_> {
    const WRAP: u64 = 100_000_000;

    fn term<'s>(&mut self, label: &'s str, buffer: &'s mut String) -> Term<'s> {
        let generated = label.strip_prefix("riog").and_then(|rest| rest.split_at_checked(8));
        match generated.filter(|(digits, _)| digits.bytes().all(|byte| byte.is_ascii_digit())) {
            Some((digits, "")) => {
                let index = (digits.parse().unwrap_or(0) + Self::WRAP - self.before % Self::WRAP) % Self::WRAP;
                self.highest = self.highest.max(self.before + index);
                let hash = *self.hash.get_or_insert_with(|| xxh3_64(self.text) as u32);
                buffer.clear();
                let _ = write!(buffer, "b{}_{index}_{hash:08x}", self.number);
                Term::Blank(buffer)
            }
            // Rio lengthens a label that looks like its own.
            Some((_, marks)) if marks.bytes().all(|byte| byte == b'd') => Term::Blank(&label[..label.len() - 1]),
            _ => Term::Blank(label),
        }
    }
}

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
}

impl<'a, 'd> Statements<'a, 'd> {
    pub(super) fn new(context: Context, delivery: &'a mut Delivery<'d>) -> Self {
        Self { context, delivery, graph: Ok(None), delivered: 0, labels: Default::default(), line: Vec::new() }
    }

    pub(super) fn read(mut self, chunk: &Chunk, pieces: &[(Piece, usize, usize)], first: u64) -> io::Result<()> {
        let (opening, mut parser) = (self.context.graph.clone(), None);
        if let Some((text, number)) = &opening {
            // The block that holds this text has delivered and reported all there is in it.
            self.delivered = usize::MAX;
            let statement = Statement { piece: Piece::GraphStart, text, number: *number, line: 0 };
            let _ = self.parse_or_mend(&mut parser, statement, &mut Repairs::new(self.delivery.input.repair));
        }
        let (mut line, mut counted) = (chunk.first_line, 0);
        for (&(piece, start, end), number) in pieces.iter().zip(first..) {
            line += count_lines(&chunk.bytes()[std::mem::replace(&mut counted, start)..start]);
            let statement = Statement { piece, text: &chunk.bytes()[start..end], number, line };
            let mut repairs = Repairs::new(self.delivery.input.repair);
            match self.statement(&mut parser, statement, &mut repairs) {
                Ok(()) => repairs.report(Position::Line(line), self.delivery.report),
                Err(Failure::Output(error)) => return Err(error),
                Err(Failure::Syntax(offset, message)) => {
                    let text = statement.text.trim_ascii_end();
                    self.delivery.reject(text, line + offset.min(count_lines(text)), message);
                }
            }
        }
        Ok(())
    }

    fn statement<'t>(
        &mut self,
        parser: &mut Option<Parser<'t>>,
        statement: Statement<'t>,
        repairs: &mut Repairs,
    ) -> Result<(), Failure> {
        let mistake = |message: &str| Failure::Syntax(0, message.to_owned());
        let Statement { piece, text, number, .. } = statement;
        self.delivered = 0;
        match piece {
            Piece::Blank => Ok(()),
            Piece::Triples | Piece::LastTriples if self.graph.is_err() => Err(mistake("its graph could not be opened")),
            Piece::Triples | Piece::LastTriples => self.parse_or_mend(parser, statement, repairs),
            Piece::GraphStart => {
                let followed = self.context.follow(piece, text, number, repairs);
                self.parse_or_mend(parser, statement, repairs)?;
                followed.map_err(|message| mistake(&message))
            }
            Piece::GraphEnd => {
                self.graph = Ok(None);
                self.context.follow(piece, text, number, repairs).map_err(|message| mistake(&message))
            }
            Piece::Directive | Piece::SparqlDirective => {
                let running = parser.take();
                self.context.follow(piece, text, number, repairs).map_err(|message| mistake(&message))?;
                *parser =
                    running.and_then(|mut parser| parser.parse(text, b"", &mut |_| Ok(())).ok().and(parser.reusable()));
                Ok(())
            }
        }
    }

    fn parse_or_mend<'t>(
        &mut self,
        parser: &mut Option<Parser<'t>>,
        statement: Statement<'t>,
        repairs: &mut Repairs,
    ) -> Result<(), Failure> {
        if statement.piece == Piece::GraphStart {
            self.graph = Err(());
            if self.delivery.input.format == Format::Turtle {
                return Err(Failure::Syntax(0, "Turtle has no graphs; --from trig reads them".to_owned()));
            }
        }
        match self.parse(parser, statement, statement.text) {
            Err(failure @ Failure::Syntax(..)) => match mend_statement(statement.text, repairs) {
                Some(mended) => self.parse(&mut None, statement, &mended),
                None => Err(failure),
            },
            outcome => outcome,
        }
    }

    /// Parses `text` in place of the statement's own. The parser is kept only if all goes well.
    fn parse<'t>(
        &mut self,
        kept: &mut Option<Parser<'t>>,
        statement: Statement<'_>,
        text: &'t [u8],
    ) -> Result<(), Failure> {
        let mut parser = kept.take().map_or_else(|| Parser::new(&self.context), Ok)?;
        let (before, mut seen) = (parser.anonymous, 0);
        let mut labels = Labels { text: statement.text, number: statement.number, before, highest: before, hash: None };
        let end = match statement.piece {
            Piece::GraphStart => PROBE_END,
            Piece::LastTriples => b" .",
            _ => b"",
        };
        parser.parse(text, end, &mut |quad| {
            seen += 1;
            if statement.piece == Piece::GraphStart && quad.predicate.iri == PROBE {
                self.open_graph(quad.graph_name, &mut labels)
            } else if seen > self.delivered {
                self.delivered = seen;
                self.deliver(quad, &mut labels, statement.line)
            } else {
                Ok(())
            }
        })?;
        parser.anonymous = labels.highest;
        *kept = parser.reusable();
        Ok(())
    }

    fn open_graph(&mut self, name: Option<GraphName<'_>>, labels: &mut Labels<'_>) -> Result<(), Failure> {
        self.line.clear();
        match name {
            Some(GraphName::NamedNode(node)) => canonical::push_iri(&mut self.line, node.iri),
            Some(GraphName::BlankNode(node)) => {
                canonical::push_term(&mut self.line, labels.term(node.id, &mut self.labels[0]))
            }
            None => {}
        }
        self.graph = Ok(name.map(|_| as_text(&self.line).into_owned()));
        Ok(())
    }

    fn deliver(&mut self, quad: rio::Quad<'_>, labels: &mut Labels<'_>, number: u64) -> Result<(), Failure> {
        let unsupported = || Err(Failure::Syntax(0, "RDF 1.2 triple terms are not supported".to_owned()));
        let [subject_label, object_label] = &mut self.labels;
        let subject = match quad.subject {
            Subject::NamedNode(node) => Term::Iri(node.iri),
            Subject::BlankNode(node) => labels.term(node.id, subject_label),
            Subject::Triple(_) => return unsupported(),
        };
        let object = match quad.object {
            rio::Term::NamedNode(node) => Term::Iri(node.iri),
            rio::Term::BlankNode(node) => labels.term(node.id, object_label),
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
        canonical::push_quad(&mut self.line, &Quad { subject, predicate: quad.predicate.iri, object, graph });
        // Rio does not check the IRI that a prefixed name makes.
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
