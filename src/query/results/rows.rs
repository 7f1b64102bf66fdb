//! The formats of solutions and booleans. Each row is written as soon as it is known.

use std::borrow::Cow;
use std::io::{self, Write};

use super::table::Aligner;
use super::{CsvCells, ResultFormat};
use crate::markup::{escape_xml_attribute, escape_xml_text};
use crate::query::expression::{Suffix, Value};
use crate::rdf::{is_bare, is_xml_text};
use crate::report::{Class, Kind, Position, Report};

static GUARDED_CELL: Kind = Kind::new(Class::Repair, "guarded-csv-cell");
static ILLEGAL_CHARACTER: Kind = Kind::new(Class::Repair, "character-not-in-xml");

const XML_START: &str =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<sparql xmlns=\"http://www.w3.org/2005/sparql-results#\">\n";

pub(super) struct RowWriter<'a> {
    format: ResultFormat,
    csv_cells: CsvCells,
    names: Vec<String>,
    out: &'a mut dyn Write,
    report: Report,
    line: Vec<u8>,
    rows: u64,
    aligner: Aligner,
}

impl<'a> RowWriter<'a> {
    pub(super) fn new(
        format: ResultFormat,
        csv_cells: CsvCells,
        names: Vec<String>,
        out: &'a mut dyn Write,
        report: Report,
    ) -> Self {
        // The guard stays on in strict mode, which is about the input.
        let report = report.with_strict(false);
        Self { format, csv_cells, aligner: Aligner::new(&names), names, out, report, line: Vec::new(), rows: 0 }
    }

    /// Writes a row of canonical terms, in which an unbound one is empty.
    pub(super) fn row(&mut self, terms: &mut dyn Iterator<Item = &[u8]>) -> io::Result<()> {
        self.line.clear();
        if self.rows == 0 {
            self.push_header();
        }
        self.rows += 1;
        match self.format {
            ResultFormat::Csv => self.push_cells(terms, b',', "\r\n", Self::push_csv),
            ResultFormat::Text => self.push_cells(terms, b'\t', "\n", |this, term| push_text(&mut this.line, term)),
            ResultFormat::Json => self.push_json(terms)?,
            ResultFormat::Xml => self.push_xml(terms)?,
            ResultFormat::Table => self.aligner.push_row(terms.map(abbreviated), &mut self.line),
            _ => self.push_cells(terms, b'\t', "\n", |this, term| this.line.extend_from_slice(abbreviated(term))),
        }
        self.out.write_all(&self.line)
    }

    pub(super) fn finish(mut self, report: &mut Report) -> io::Result<()> {
        self.line.clear();
        if self.rows == 0 {
            self.push_header();
        }
        match self.format {
            ResultFormat::Json => self.line.extend(b"\n]}}\n"),
            ResultFormat::Xml => self.line.extend(b"</results>\n</sparql>\n"),
            ResultFormat::Table => self.aligner.release(&mut self.line),
            _ => {}
        }
        report.absorb(self.report);
        self.out.write_all(&self.line)
    }

    /// Writes the whole answer to an ASK.
    pub(super) fn boolean(self, answer: bool) -> io::Result<()> {
        match self.format {
            ResultFormat::Json => writeln!(self.out, "{{\"head\":{{}},\"boolean\":{answer}}}"),
            ResultFormat::Xml => writeln!(self.out, "{XML_START}<head/>\n<boolean>{answer}</boolean>\n</sparql>"),
            _ => writeln!(self.out, "{answer}"),
        }
    }

    /// The name of a variable needs no escape in any format.
    fn push_header(&mut self) {
        let each = |before: &str, after: &str, between: &str| {
            self.names.iter().map(|name| format!("{before}{name}{after}")).collect::<Vec<_>>().join(between)
        };
        let header = match self.format {
            ResultFormat::Tsv => each("?", "", "\t") + "\n",
            ResultFormat::Csv => each("", "", ",") + "\r\n",
            ResultFormat::Json => {
                format!("{{\"head\":{{\"vars\":[{}]}},\"results\":{{\"bindings\":[", each("\"", "\"", ","))
            }
            ResultFormat::Xml => {
                format!("{XML_START}<head>{}</head>\n<results>\n", each("<variable name=\"", "\"/>", ""))
            }
            _ => return,
        };
        self.line.extend(header.as_bytes());
    }

    #[inline]
    fn push_cells(
        &mut self,
        terms: &mut dyn Iterator<Item = &[u8]>,
        between: u8,
        end: &str,
        push: impl Fn(&mut Self, &[u8]),
    ) {
        for (column, term) in terms.enumerate() {
            if column > 0 {
                self.line.push(between);
            }
            push(self, term);
        }
        self.line.extend_from_slice(end.as_bytes());
    }

    fn push_csv(&mut self, term: &[u8]) {
        let text = bare(term);
        let is_guarded = self.csv_cells == CsvCells::Guarded && may_be_formula(&text);
        if is_guarded {
            let message = format_args!(
                "the cell '{text}' could be read as a formula, so it got an apostrophe; --raw-csv turns this off"
            );
            self.report.note(&GUARDED_CELL, Position::Line(self.rows + 1), message);
        }
        // Some spreadsheets split at semicolons or tabs, and readers pass over a line that is empty.
        let is_quoted = text.bytes().any(|byte| matches!(byte, b'"' | b',' | b'\r' | b'\n'))
            || (self.csv_cells == CsvCells::Guarded && text.contains([';', '\t']))
            || (text.is_empty() && self.names.len() == 1);
        let (quote, text) = if is_quoted { ("\"", Cow::Owned(text.replace('"', "\"\""))) } else { ("", text) };
        [quote, if is_guarded { "'" } else { "" }, &text, quote]
            .iter()
            .for_each(|part| self.line.extend(part.as_bytes()));
    }

    fn push_json(&mut self, terms: &mut dyn Iterator<Item = &[u8]>) -> io::Result<()> {
        let line = &mut self.line;
        line.extend_from_slice(if self.rows == 1 { b"\n{" } else { b",\n{" });
        for (index, (name, (kind, text, suffix))) in bindings(&self.names, terms).enumerate() {
            let comma = if index > 0 { "," } else { "" };
            [comma, "\"", name, "\":{\"type\":\"", kind, "\",\"value\":"]
                .iter()
                .for_each(|part| line.extend(part.as_bytes()));
            serde_json::to_writer(&mut *line, &*text)?;
            if let Some((key, value)) = suffix {
                write!(line, ",\"{key}\":")?;
                serde_json::to_writer(&mut *line, &*value)?;
            }
            line.push(b'}');
        }
        line.write_all(b"}")
    }

    fn push_xml(&mut self, terms: &mut dyn Iterator<Item = &[u8]>) -> io::Result<()> {
        self.line.extend(b"<result>");
        for (name, (kind, text, suffix)) in bindings(&self.names, terms) {
            write!(self.line, "<binding name=\"{name}\"><{kind}")?;
            if let Some((key, value)) = suffix {
                write!(self.line, " {key}=\"{}\"", escape_xml_attribute(&value))?;
            }
            let escaped = escape_xml_text(&text);
            if escaped != text && !is_xml_text(&text) {
                self.report.note(
                    &ILLEGAL_CHARACTER,
                    Position::Unknown,
                    format_args!("XML cannot hold a character of ?{name}"),
                );
            }
            write!(self.line, ">{escaped}</{kind}></binding>")?;
        }
        self.line.write_all(b"</result>\n")
    }
}

/// A term's kind, its text, and its language or datatype, in the words that JSON and XML share.
type Parts<'t> = (&'static str, Cow<'t, str>, Option<(&'static str, Cow<'t, str>)>);

fn bindings<'n, 't>(
    names: &'n [String],
    terms: impl Iterator<Item = &'t [u8]>,
) -> impl Iterator<Item = (&'n str, Parts<'t>)> {
    names.iter().zip(terms).filter_map(|(name, term)| {
        let parts = match Value::of(term)? {
            Value::Iri(iri) => ("uri", iri, None),
            Value::Blank(label) => ("bnode", label, None),
            Value::Literal(text, Suffix::Language(tag)) => ("literal", text, Some(("xml:lang", tag))),
            Value::Literal(text, Suffix::Datatype(iri)) => ("literal", text, Some(("datatype", iri))),
            other => ("literal", other.into_text()?, None),
        };
        Some((name.as_str(), parts))
    })
}

/// An IRI without its brackets, a lexical form, or a blank node as it is.
fn bare(term: &[u8]) -> Cow<'_, str> {
    Value::of(term).and_then(Value::into_text).unwrap_or_else(|| String::from_utf8_lossy(term))
}

fn push_text(line: &mut Vec<u8>, term: &[u8]) {
    let text = bare(term);
    // A canonical term escapes all four characters, so one without escapes has none of them.
    if let Cow::Borrowed(text) = text {
        return line.extend_from_slice(text.as_bytes());
    }
    for byte in text.bytes() {
        match byte {
            b'\t' => line.extend(b"\\t"),
            b'\r' => line.extend(b"\\r"),
            b'\n' => line.extend(b"\\n"),
            b'\\' => line.extend(b"\\\\"),
            _ => line.push(byte),
        }
    }
}

fn may_be_formula(cell: &str) -> bool {
    let is_number = || cell.bytes().any(|byte| byte.is_ascii_digit()) && cell.parse::<f64>().is_ok();
    (cell.starts_with(['\t', '\r', '\n'])
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']))
        && !is_number()
}

/// A number or a boolean as Turtle abbreviates it, where that keeps its lexical form; any other term as it is.
#[inline]
fn abbreviated(term: &[u8]) -> &[u8] {
    const XSD: &[u8] = b"\"^^<http://www.w3.org/2001/XMLSchema#";
    let [b'"', inner @ .., b'>'] = term else { return term };
    let Some(end) = inner.iter().take(48).position(|&byte| byte == b'"') else { return term };
    let (text, suffix) = inner.split_at(end);
    if suffix.strip_prefix(XSD).is_some_and(|name| is_bare(text, name)) { text } else { term }
}
