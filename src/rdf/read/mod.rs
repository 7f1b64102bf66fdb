//! The readers of RDF formats.
//!
//! Whatever its format, an input is cut into [`Block`]s, one after another. Any thread can turn a
//! block into canonical [`Line`]s. Lines that are canonical already are passed on where they lie.

mod context;
mod delivery;
mod document;
mod expander;
mod guess;
mod labels;
mod line;
mod mend;
mod ntriples;
mod outline;
mod parallel;
mod rdfxml;
mod recognise;
mod relay;
mod rio;
mod statements;
mod text;
mod tokens;
mod turtle;

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

pub(crate) use line::Line;
pub(crate) use parallel::{LineSink, NextReader, read_parallel};
pub(crate) use recognise::{first_sign, is_rdf};

use self::context::Context;
use self::delivery::{Delivery, Input};
use self::guess::{Guess, Trial};
use self::recognise::{Verdict, judge, recognise};
use self::relay::{Relay, Stop};
use self::statements::Piece;
use self::text::{Chunk, MakeRoom, Text};
use self::tokens::Repairs;
use super::{Format, Sink};
use crate::input::{Served, Source, Sources, Stream};
use crate::iri::Base;
use crate::report::{Class, Kind, Position, Report};
use crate::sync::lock;

/// A line or statement that breaks its format's rules.
static BAD_LINE: Kind = Kind::new(Class::Loss, "bad-line");
/// A bad line that is kept with the rejects.
pub(crate) static REJECTED_LINE: Kind = Kind::new(Class::Drop, "rejected-line");
/// A line or statement that is too long for the memory budget.
pub(crate) static LINE_LIMIT: Kind = Kind::new(Class::Loss, "line-limit");

/// A statement or an element that is nested too deep.
static NESTING_LIMIT: Kind = Kind::new(Class::Loss, "nesting-limit");

/// Where bad lines are kept.
pub type Rejects = Arc<Mutex<dyn Write + Send>>;

/// How to read RDF.
#[derive(Clone)]
pub struct ReadOptions {
    /// The format of every input; by default, each is recognised.
    pub format: Option<Format>,
    /// The base for relative IRIs, in place of a file's own address.
    pub base: Option<String>,
    /// Whether to mend IRIs, language tags and escapes, unless the report is strict.
    pub repair: bool,
    /// Takes bad lines, which are then no loss.
    pub rejects: Option<Rejects>,
    /// The longest line or statement, in bytes. Reading one takes up to four times as much memory.
    pub line_limit: usize,
}

impl ReadOptions {
    /// The defaults for a memory budget of so many bytes.
    pub fn for_memory(memory: usize) -> Self {
        Self {
            format: None,
            base: None,
            repair: false,
            rejects: None,
            line_limit: (memory / 4).clamp(1 << 20, 1 << 30),
        }
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::for_memory(256 << 20)
    }
}

enum Syntax {
    Lines(Option<Guess>),
    /// The next line looks like Turtle.
    Doubtful(Trial),
    /// With the context after the last block, and the number of pieces so far.
    Statements(Context, u64),
    /// Lines from a thread that reads RDF/XML and returns its report.
    Converted(Option<JoinHandle<Report>>),
}

/// One input of RDF.
pub struct Reader {
    input: Arc<Input>,
    text: Text,
    syntax: Syntax,
    rejects: Option<Rejects>,
    stop: Stop,
}

impl Reader {
    /// Reads `stream` as `format`, whatever `options` say of format and base.
    ///
    /// With a `scope`, a number that no other input has, blank nodes are relabelled so that only
    /// global ones are shared with other inputs. Notes are about the report's current source.
    pub fn new(
        stream: Stream,
        format: Format,
        base: Option<&str>,
        scope: Option<u64>,
        options: &ReadOptions,
        report: &Report,
    ) -> Self {
        Self::start(stream, false, Input::new(format, base, scope, options, report), options, report)
    }

    /// Like [`Self::new`], with the format and base of `source`. An input that is not RDF is refused by name.
    pub(crate) fn open(
        source: &Source,
        mut stream: Stream,
        scope: Option<u64>,
        options: &ReadOptions,
        report: &mut Report,
    ) -> Option<Self> {
        let format = format_of(source, &mut stream, options, report)?;
        let input = Input::of_source(source, format, scope, options, report);
        let may_stall = !source.path.as_deref().is_some_and(Path::is_file);
        Some(Self::start(stream, may_stall, input, options, report).guessing(format.is_none(), source, options))
    }

    /// Whether [`Self::open`] would take the input. If not, it is refused here.
    pub(crate) fn accepts(source: &Source, stream: &mut Stream, options: &ReadOptions, report: &mut Report) -> bool {
        format_of(source, stream, options, report).is_some()
    }

    /// Watches for Turtle if the format is unknown.
    fn guessing(mut self, is_unknown: bool, source: &Source, options: &ReadOptions) -> Self {
        if is_unknown {
            let named_base = source.answer().map(Served::address).or_else(|| options.base.clone());
            self.syntax =
                Syntax::Lines(Some(Guess::new(Context::new(named_base.as_deref().and_then(Base::new).as_ref()))));
        }
        self
    }

    fn start(stream: Stream, may_stall: bool, input: Input, options: &ReadOptions, report: &Report) -> Self {
        let stop = Stop::default();
        if input.format == Format::RdfXml {
            // The XML parser pushes and we are pulled, so it gets a thread, which sends canonical lines.
            let ((sender, relay), input, report) = (Relay::new(stop.clone()), Arc::new(input), report.fork());
            let own = input.clone();
            let syntax = Syntax::Converted(Some(thread::spawn(move || rdfxml::read(stream, &own, sender, report))));
            return Self { input, text: Text::new(relay, usize::MAX), syntax, rejects: options.rejects.clone(), stop };
        }
        let text = match may_stall {
            true => Text::new(Relay::of_stream(stream, stop.clone()), options.line_limit),
            false => Text::new(stream, options.line_limit),
        };
        Self::of_text(text, input, stop, options)
    }

    fn of_text(text: Text, input: Input, stop: Stop, options: &ReadOptions) -> Self {
        let syntax = match input.format {
            Format::Turtle | Format::TriG => Syntax::Statements(Context::new(input.base.as_ref()), 0),
            _ => Syntax::Lines(None),
        };
        Self { input: Arc::new(input), text, syntax, rejects: options.rejects.clone(), stop }
    }

    /// What reports call this input.
    pub(crate) fn name(&self) -> &Arc<str> {
        &self.input.name
    }

    /// Gives every quad to `sink`, and says whether the whole input was good. Errors are the sink's.
    pub fn read_into(mut self, sink: &mut dyn Sink, report: &mut Report) -> io::Result<bool> {
        let (mut block, mut scratch, mut own) = (Block::default(), String::new(), report.fork());
        let mut read_all = || {
            while self.next_block(&mut block, &mut |_| Ok(()), &mut own)? {
                block.read(&mut own, &mut |line| sink.quad(&line.quad(&mut scratch)))?;
                block.finish()?;
            }
            Ok(())
        };
        let outcome = read_all().map(|()| !own.has_failed());
        report.absorb(own);
        outcome
    }

    /// Fills `block` with what comes next, or returns false at the end. Errors are those of `room`.
    pub(crate) fn next_block(
        &mut self,
        block: &mut Block,
        room: MakeRoom<'_>,
        report: &mut Report,
    ) -> io::Result<bool> {
        block.pieces.clear();
        block.context = None;
        block.input = Some(self.input.clone());
        block.rejects.clone_from(&self.rejects);
        match &mut self.syntax {
            Syntax::Lines(guess) => {
                self.text.lines(&mut block.chunk, room, report)?;
                if let Some(guess) = guess
                    && let Some(start) = guess.turtle_start(block.chunk.bytes())
                {
                    self.text.cut(&mut block.chunk, start);
                    self.syntax = Syntax::Doubtful(guess.trial());
                    return Ok(true);
                }
                Ok(!block.chunk.bytes().is_empty())
            }
            Syntax::Doubtful(trial) => {
                let judge = |text: &[u8], is_last| trial.is_turtle(text, is_last);
                self.syntax = match self.text.look_ahead(&mut block.chunk, judge, room, report)? {
                    true => Syntax::Statements(Context::new(self.input.base.as_ref()), 0),
                    false => Syntax::Lines(None),
                };
                Ok(true)
            }
            Syntax::Statements(context, count) => {
                self.text.statements(&mut block.chunk, &mut block.pieces, room, report)?;
                block.context = Some((context.clone(), *count));
                for &(piece, start, end) in &block.pieces {
                    if !matches!(piece, Piece::Triples | Piece::LastTriples) {
                        // Whoever reads the block meets the same mistakes, and reports them.
                        let text = &block.chunk.bytes()[start..end];
                        let _ = context.follow(piece, text, *count, &mut Repairs::new(self.input.repair));
                    }
                    *count += 1;
                }
                if block.pieces.is_empty() && context.graph.take().is_some() && !self.stop.is_raised() {
                    report.note(&BAD_LINE, Position::Unknown, "the last graph is not closed");
                }
                Ok(!block.pieces.is_empty())
            }
            Syntax::Converted(parser) => {
                self.text.lines(&mut block.chunk, room, report)?;
                let has_more = !block.chunk.bytes().is_empty();
                if let Some(parser) = parser.take_if(|_| !has_more && !self.stop.is_raised()) {
                    report.absorb(parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
                }
                Ok(has_more)
            }
        }
    }
}

impl Input {
    /// An unknown format starts out as N-Quads.
    fn of_source(
        source: &Source,
        format: Option<Format>,
        scope: Option<u64>,
        options: &ReadOptions,
        report: &Report,
    ) -> Self {
        let has_base = options.base.is_some() || !matches!(format, Some(Format::NTriples | Format::NQuads));
        let base = has_base.then(|| source.address(options.base.as_deref())).flatten();
        let charset = source.answer().and_then(|served| served.media_type.charset);
        Self { charset, ..Self::new(format.unwrap_or(Format::NQuads), base.as_deref(), scope, options, report) }
    }

    fn new(format: Format, base: Option<&str>, scope: Option<u64>, options: &ReadOptions, report: &Report) -> Self {
        Self {
            name: report.origin.source.clone(),
            format,
            base: base.and_then(Base::mended),
            charset: None,
            scope: scope.map(|number| number.to_string()),
            repair: options.repair && !report.is_strict(),
            line_limit: options.line_limit,
        }
    }
}

/// `None` for an input that is refused, and `Some(None)` for one in some text format.
fn format_of(
    source: &Source,
    stream: &mut Stream,
    options: &ReadOptions,
    report: &mut Report,
) -> Option<Option<Format>> {
    let verdict = match options.format {
        None => recognise(source, stream),
        Some(format) => match judge(stream, Some(format)) {
            Verdict::Other(what) => Verdict::Other(what),
            _ => Verdict::Format(format),
        },
    };
    let what = match verdict {
        Verdict::Format(format) => return Some(Some(format)),
        Verdict::Statements => return Some(None),
        Verdict::Text if source.in_folder.is_none() || Format::from_extension(&source.extension()).is_some() => {
            return Some(None);
        }
        Verdict::Text => "text",
        Verdict::Other(what) => what,
    };
    source.refuse(what, "RDF", report);
    None
}

/// The readers of all `sources` that are RDF. Several inputs get a scope each, unless `keep_labels` is set.
pub(crate) fn readers(
    mut sources: Sources,
    keep_labels: bool,
    options: &ReadOptions,
) -> impl FnMut(&mut Report) -> Option<Reader> + Send {
    let mut number = 0;
    move |report| {
        loop {
            let (source, stream) = sources.open_next(report)?;
            let scope = (sources.are_several() && !keep_labels).then_some(number + 1);
            if let Some(reader) = Reader::open(&source, stream, scope, options, report) {
                number += 1;
                return Some(reader);
            }
        }
    }
}

/// A part of an input that can be read by itself: about 256 KiB, or one longer line or statement.
#[derive(Default)]
pub(crate) struct Block {
    input: Option<Arc<Input>>,
    chunk: Chunk,
    /// For Turtle and TriG: the pieces, their context, and the number of the first.
    pieces: Vec<(Piece, usize, usize)>,
    context: Option<(Context, u64)>,
    rejects: Option<Rejects>,
    rejected: Vec<u8>,
}

impl Block {
    /// Gives each good line to `take`, and reports the bad ones. Call [`Self::finish`] next.
    pub(crate) fn read(
        &mut self,
        report: &mut Report,
        take: &mut dyn FnMut(&Line<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(input) = self.input.take() else { return Ok(()) };
        report.origin.source = input.name.clone();
        let rejects = self.rejects.as_ref().map(|_| &mut self.rejected);
        let mut delivery =
            Delivery { input: &input, take, report, rejects, count: 0, confined: String::new(), respelled: Vec::new() };
        let outcome = match self.context.take() {
            Some((context, first)) => {
                turtle::Statements::new(context, &mut delivery).read(&self.chunk, &self.pieces, first)
            }
            None => delivery.lines(self.chunk.bytes(), self.chunk.first_line),
        };
        delivery.report.count("statements read", delivery.count);
        outcome
    }

    /// Writes out the lines that were rejected, and gives back the memory that a long line took.
    pub(crate) fn finish(&mut self) -> io::Result<()> {
        self.chunk.clear();
        let Some(rejects) = self.rejects.as_ref().filter(|_| self.has_rejects()) else { return Ok(()) };
        lock(rejects).write_all(&std::mem::take(&mut self.rejected))
    }

    fn has_rejects(&self) -> bool {
        !self.rejected.is_empty()
    }

    fn is_oversized(&self) -> bool {
        self.chunk.is_oversized()
    }
}
