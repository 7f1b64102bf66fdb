//! The flags of `soupfix`.

use std::io::{self, Write};
use std::sync::Arc;

use clap::{Parser, ValueEnum};
use serde_json::json;

use super::{CommonFlags, PageFlags};
use crate::input::{InputFormat, Lane, PageJob, PageReader, Pages, RawPage};
use crate::report::{Position, Report};
use crate::validate::{Finding, Validator};

/// The characters of a message that are shown.
const MESSAGE_LENGTH: usize = 300;

const EXAMPLES: &str = "\
Examples:
  # Mend a page
  soupfix page.html -o fixed.html

  # Check a whole site before publishing it
  soupfix --check site/

  # Count the mistakes in a crawl by rule
  soupfix --check --to jsonl crawl.warc.gz | jq -r .rule | sort | uniq -c

  # Only declare the prefixes that are missing
  soupfix --rule missing-prefix,missing-opengraph-namespace page.html";

/// Find and mend mistakes in a page's RDFa, OpenGraph, Microdata and JSON-LD
///
/// Writes the page with the fixes applied. Every other byte, and the page's encoding, stay as they
/// are, and a second run changes nothing. html2rdf mends by the same rules as it reads.
///
/// With --check, nothing is mended: each finding is printed as FILE:LINE:COL: LEVEL RULE: message,
/// and the exit status is 1 if there is any.
#[derive(Parser, Clone, Debug)]
#[command(name = "soupfix", after_help = EXAMPLES)]
pub struct Flags {
    /// Only report the findings
    #[arg(long)]
    pub check: bool,

    /// How --check writes them [default: by the extension of -o, or text]
    #[arg(long, value_name = "FORMAT", ignore_case = true, requires = "check", alias = "format")]
    pub to: Option<Listing>,

    /// Run only these rules, separated by commas; may be repeated
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule)]
    pub rule: Vec<String>,

    /// Do not run these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = parse_rule)]
    pub skip: Vec<String>,

    /// List the rules, and exit
    #[arg(long)]
    pub list_rules: bool,

    /// Mend any number of pages, and end each with a NUL; --from html0 implies this
    #[arg(short = '0', long, conflicts_with = "check")]
    pub null: bool,

    #[command(flatten)]
    pub pages: PageFlags,

    #[command(flatten)]
    pub common: CommonFlags,
}

/// How findings are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Listing {
    /// FILE:LINE:COL: LEVEL RULE: message
    Text,
    /// JSON Lines
    #[value(alias = "json")]
    Jsonl,
}

/// Any23's names for its rules work too.
fn parse_rule(text: &str) -> Result<String, &'static str> {
    let name = text.trim().trim_end_matches("-rule").replace("about-not-uri", "about-not-iri");
    let is_known = Validator::default().rules().any(|(rule, _)| rule.name() == name);
    is_known.then_some(name).ok_or("there is no such rule; --list-rules shows them")
}

impl Flags {
    /// Lists the rules, or checks or mends `pages`, as the flags ask.
    pub fn run(&self, mut pages: Pages, out: &mut (dyn Write + Send), report: &mut Report) -> io::Result<()> {
        let mut validator = Validator::default();
        if self.list_rules {
            return list_rules(&validator, out);
        }
        let is_in = |names: &[String], name: &str| names.iter().any(|listed| listed == name);
        validator.select(|rule| {
            !is_in(&self.skip, rule.name())
                && if self.rule.is_empty() { rule.is_default() } else { is_in(&self.rule, rule.name()) }
        });
        if !self.check && !self.ends_pages_with_nul() && pages.is_collection(report) {
            return Err(io::Error::other("the input can hold several pages; give -0 to mend them all, or --check"));
        }
        let shared = Arc::new((self.clone(), validator));
        pages.run(self.common.jobs(), out, report, &|lane| {
            Box::new(Worker { shared: shared.clone(), reader: PageReader::new(self.pages.read_options()), lane })
        })
    }

    fn ends_pages_with_nul(&self) -> bool {
        self.null || self.pages.from == Some(InputFormat::Html0)
    }

    fn listing(&self) -> Listing {
        let is_json = matches!(&*self.common.output_extension(), "jsonl" | "ndjson");
        self.to.unwrap_or(if is_json { Listing::Jsonl } else { Listing::Text })
    }
}

fn list_rules(validator: &Validator, out: &mut dyn Write) -> io::Result<()> {
    for (rule, has_fix) in validator.rules() {
        let (action, when) =
            (if has_fix { "fix" } else { "-" }, if rule.is_default() { "" } else { " (only with --rule)" });
        writeln!(out, "{:<28} {:<8} {action:<4} {}{when}", rule.name(), rule.level().name(), rule.summary())?;
    }
    Ok(())
}

struct Worker<'l> {
    shared: Arc<(Flags, Validator)>,
    reader: PageReader,
    lane: Lane<'l>,
}

impl PageJob for Worker<'_> {
    fn run(&mut self, page: RawPage<'_>, report: &mut Report) -> io::Result<()> {
        let (flags, validator) = &*self.shared;
        if !flags.check {
            validator.fix_with(&mut self.reader, page, &mut self.lane, report)?;
            return self.lane.write_all(if flags.ends_pages_with_nul() { b"\0" } else { b"" });
        }
        // The findings are the output, so standard error only counts them, unless --report wants them too.
        let (listing, mut tally) = (flags.listing(), Report::default());
        let found = &mut |finding: &Finding, report: &mut Report| {
            self.lane.write_all(line(finding, listing, report).as_bytes())?;
            let account = if flags.common.report.is_some() { report } else { &mut tally };
            validator
                .fault_kind(finding)
                .into_iter()
                .for_each(|kind| account.note(kind, finding.position, &finding.message));
            Ok(())
        };
        validator.check_with(&mut self.reader, page, found, report)?;
        report.absorb(tally);
        Ok(())
    }
}

fn line(finding: &Finding, listing: Listing, report: &Report) -> String {
    let (line, column) =
        if let Position::LineColumn(line, column) = finding.position { (line, column) } else { (1, 1) };
    let (origin, level, rule) = (&report.origin, finding.level.name(), finding.rule);
    let message: String = finding.message.chars().take(MESSAGE_LENGTH).collect();
    match listing {
        Listing::Text => {
            // A line in an archive is a line of one of its pages.
            let file = if origin.record.is_some() { &origin.address } else { &*origin.source };
            format!("{file}:{line}:{column}: {level} {rule}: {message}").replace(char::is_control, "\u{FFFD}") + "\n"
        }
        Listing::Jsonl => {
            let record = json!({
                "file": &*origin.source, "address": origin.address, "line": line, "column": column,
                "level": level, "rule": rule, "message": message, "fixable": finding.is_fixable,
            });
            format!("{record}\n")
        }
    }
}
