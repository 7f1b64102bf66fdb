//! Finds mistakes in a page's markup and mends them, leaving every other byte alone.
//!
//! A [`Rule`] finds a mistake, a [`Fix`] mends it, and a [`Validator`] is the register of both.
//! The first pass shows each element of the parsed tree to the rules, and collects the fixes' edits.
//! The second copies the page's bytes and applies them.
//!
//! ```
//! use soupline::input::RawPage;
//! use soupline::report::Report;
//! use soupline::validate::Validator;
//!
//! let page = RawPage::html(b"<html><meta name=og:title content=Moss>", None);
//! let mut fixed = Vec::new();
//! Validator::default().fix(page, &mut fixed, &mut Report::default())?;
//! assert_eq!(fixed, br#"<html xmlns:og="http://ogp.me/ns#"><meta property=og:title content=Moss>"#);
//! # std::io::Result::Ok(())
//! ```

mod edits;
mod element;
mod inspection;
mod patch;
mod rules;
mod source;
mod tag;

use std::io::{self, BufReader, Seek, Write};

pub use element::Element;

use self::edits::Edits;
use self::inspection::Inspection;
use crate::input::{Body, PageFormat, PageReader, RawPage, WRONG_KIND};
use crate::report::{Class, Kind, Position, Report};
use crate::spill::TempFile;
use crate::tree::AttrSet;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Some readers get no data from this, or wrong data.
    Error,
    /// This is probably not what was meant.
    Warning,
}

impl Level {
    /// The word for this level in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// Finds one kind of mistake.
pub trait Rule: Send + Sync {
    /// A stable name in kebab-case.
    fn name(&self) -> &'static str;

    /// What is wrong with `element`, if anything. It shows the work of earlier rules' fixes.
    fn check(&self, element: &Element<'_>) -> Option<String>;

    /// What it finds, in a few words.
    fn summary(&self) -> &'static str {
        ""
    }

    /// How much its findings matter.
    fn level(&self) -> Level {
        Level::Error
    }

    /// If given, the rule sees only elements with one of these attributes, which is faster.
    fn attributes(&self) -> Option<AttrSet> {
        None
    }

    /// Whether it runs without being asked for by name.
    fn is_default(&self) -> bool {
        true
    }
}

/// Mends what a rule found. Any function of this shape is one.
pub trait Fix: Send + Sync {
    /// Edits `element`, so that the rule finds nothing the next time; or leaves it, if it cannot be mended.
    fn apply(&self, element: &mut Element<'_>);
}

impl<F: Fn(&mut Element<'_>) + Send + Sync> Fix for F {
    fn apply(&self, element: &mut Element<'_>) {
        self(element);
    }
}

/// One mistake in a page.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The rule's name.
    pub rule: &'static str,
    /// The rule's level.
    pub level: Level,
    /// Where the element's start tag is.
    pub position: Position,
    /// What is wrong.
    pub message: String,
    /// Whether the rule's fix mends it.
    pub is_fixable: bool,
}

struct Entry {
    rule: Box<dyn Rule>,
    fix: Option<Box<dyn Fix>>,
    is_on: bool,
    /// How its findings are counted: as mended, as left alone, and as faults.
    kinds: &'static [Kind; 3],
}

/// A register of rules and their fixes. They run in the order of their registration.
pub struct Validator {
    entries: Vec<Entry>,
}

/// The built-in rules.
impl Default for Validator {
    fn default() -> Self {
        let mut validator = Self::empty();
        rules::register(&mut validator);
        validator
    }
}

impl Validator {
    /// A validator without rules.
    pub fn empty() -> Self {
        Self { entries: Vec::new() }
    }

    /// Registers a rule and its fix.
    pub fn add_rule(&mut self, rule: impl Rule + 'static, fix: impl Fix + 'static) {
        self.add(Box::new(rule), Some(Box::new(fix)));
    }

    /// Registers a rule that has no fix.
    pub fn add_check(&mut self, rule: impl Rule + 'static) {
        self.add(Box::new(rule), None);
    }

    fn add(&mut self, rule: Box<dyn Rule>, fix: Option<Box<dyn Fix>>) {
        let kinds =
            Box::leak(Box::new([Class::Repair, Class::Skip, Class::Fault].map(|class| Kind::new(class, rule.name()))));
        self.entries.push(Entry { is_on: rule.is_default(), rule, fix, kinds });
    }

    /// Each rule, and whether it has a fix.
    pub fn rules(&self) -> impl Iterator<Item = (&dyn Rule, bool)> {
        self.entries.iter().map(|entry| (&*entry.rule, entry.fix.is_some()))
    }

    /// Turns on exactly the rules that `is_wanted`.
    pub fn select(&mut self, is_wanted: impl Fn(&dyn Rule) -> bool) {
        self.entries.iter_mut().for_each(|entry| entry.is_on = is_wanted(&*entry.rule));
    }

    /// The kind of fault that a finding is counted as.
    pub(crate) fn fault_kind(&self, finding: &Finding) -> Option<&'static Kind> {
        self.entries.iter().find(|entry| entry.rule.name() == finding.rule).map(|entry| &entry.kinds[2])
    }

    /// Hands each finding in `page` to `found`, in document order.
    pub fn check(&self, page: RawPage<'_>, found: &mut Found<'_>, report: &mut Report) -> io::Result<()> {
        self.check_with(&mut PageReader::default(), page, found, report)
    }

    /// Writes `page` to `out` with the fixes applied, and counts the findings in `report`.
    /// A large page is spooled to `TMPDIR`.
    pub fn fix(&self, page: RawPage<'_>, out: &mut dyn Write, report: &mut Report) -> io::Result<()> {
        self.fix_with(&mut PageReader::default(), page, out, report)
    }

    /// Like [`check`](Self::check), with a reader whose buffers serve many pages.
    pub(crate) fn check_with(
        &self,
        reader: &mut PageReader,
        page: RawPage<'_>,
        found: &mut Found<'_>,
        report: &mut Report,
    ) -> io::Result<()> {
        if is_refused(&page, report) {
            return Ok(());
        }
        let found = &mut |_: &Entry, finding: Finding, report: &mut Report| found(&finding, report);
        reader.read(page, &mut Inspection::new(&self.entries, None, found), report)
    }

    /// Like [`fix`](Self::fix), with a reader whose buffers serve many pages.
    pub(crate) fn fix_with(
        &self,
        reader: &mut PageReader,
        page: RawPage<'_>,
        out: &mut dyn Write,
        report: &mut Report,
    ) -> io::Result<()> {
        if is_refused(&page, report) {
            return Ok(());
        }
        let RawPage { hints, body } = page;
        let mut decide = |body: Body<'_>, report: &mut Report| {
            let mut edits = Edits::default();
            let count = &mut |entry: &Entry, finding: Finding, report: &mut Report| {
                let kind = if report.is_strict() { 2 } else { usize::from(!finding.is_fixable) };
                report.note(&entry.kinds[kind], finding.position, finding.message);
                Ok(())
            };
            let mut inspection =
                Inspection::new(&self.entries, Some(&mut edits).filter(|_| !report.is_strict()), count);
            reader.read(RawPage { hints: hints.clone(), body }, &mut inspection, report)?;
            io::Result::Ok((edits, reader.encoding().unwrap_or(encoding_rs::UTF_8)))
        };
        match body {
            Body::Whole(mut bytes) => {
                let (edits, encoding) = decide(Body::Whole(bytes), report)?;
                patch::apply(edits, &mut bytes, encoding, out, report)
            }
            Body::Large(stream) => {
                let mut spool = BufReader::new(TempFile::new()?);
                io::copy(&mut BufReader::with_capacity(1 << 18, stream), spool.get_mut())?;
                spool.rewind()?;
                let (edits, encoding) = decide(Body::Large(&mut spool), report)?;
                spool.rewind()?;
                patch::apply(edits, &mut spool, encoding, out, report)
            }
        }
    }
}

/// Takes findings. An error stops the check.
pub type Found<'a> = dyn FnMut(&Finding, &mut Report) -> io::Result<()> + 'a;

fn is_refused(page: &RawPage<'_>, report: &mut Report) -> bool {
    let is_pyx = page.hints.format == PageFormat::Pyx;
    if is_pyx {
        report.note(
            &WRONG_KIND,
            Position::Unknown,
            "this is PYX, which has lost the page's own bytes; give the page itself",
        );
    }
    is_pyx
}
