//! Which RDF format an input is in, judged by its first bytes and its extension.

use encoding_rs::UTF_8;
use quick_xml::events::Event;

use super::Line;
use crate::input::{Content, Source, Stream};
use crate::rdf::Format;
use crate::rdf::vocabulary::RDF;

/// How far into an input the signs of its format are looked for.
pub(super) const SAMPLE: usize = 64 << 10;
const FIRST_LINE: usize = 4 << 10;

pub(super) enum Verdict {
    Format(Format),
    /// Statements in one of the text formats.
    Statements,
    /// Text that does not open like RDF, but whose first line may just be bad.
    Text,
    /// Something else, such as "an HTML page".
    Other(&'static str),
}

/// Whether the input is RDF rather than a page or anything else. Nothing is consumed.
pub(crate) fn is_rdf(source: &Source, stream: &mut Stream) -> bool {
    matches!(recognise(source, stream), Verdict::Format(_) | Verdict::Statements)
}

pub(super) fn recognise(source: &Source, stream: &mut Stream) -> Verdict {
    let extension = source.extension();
    match judge(stream, Format::from_extension(&extension).filter(|_| extension != "xml")) {
        Verdict::Format(format) if format != Format::RdfXml && source.answer().is_some() => doubt(format, stream),
        verdict => verdict,
    }
}

/// Servers often mistake one text format for another, so the first statement has the last word.
fn doubt(served: Format, stream: &mut Stream) -> Verdict {
    let start = stream.peek(FIRST_LINE);
    let text = UTF_8.decode(&start[..start.len().min(FIRST_LINE)]).0;
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    match Line::scan(&format!("{}\n", first.unwrap_or_default())) {
        Some(line) if line.graph().is_some() => Verdict::Format(Format::NQuads),
        None if served == Format::NQuads => Verdict::Statements,
        _ => Verdict::Format(served),
    }
}

/// Judges an input whose name suggests the format `named`.
pub(super) fn judge(stream: &mut Stream, named: Option<Format>) -> Verdict {
    let content = Content::of_stream(stream);
    let is_long_wait = matches!(content, Content::Xml | Content::Markup) || stream.peek(1).starts_with(b"#");
    let head = stream.peek(if is_long_wait && content != Content::Rdf { SAMPLE } else { 1 });
    let head = UTF_8.decode(&head[..head.len().min(if content == Content::Rdf { 0 } else { SAMPLE })]).0;
    let mut text = head.trim_ascii_start();
    while let Some(comment) = text.strip_prefix('#') {
        text = comment.trim_start_matches(|c| c != '\n' && c != '\r').trim_ascii_start();
    }
    let is_text_format = matches!(named, Some(Format::NTriples | Format::NQuads | Format::Turtle | Format::TriG));
    match (content, named) {
        // Literals may hold control characters.
        (Content::Binary(what), _) if !(is_text_format && text.starts_with(['{', '[', '(', ':', '_'])) => {
            Verdict::Other(what)
        }
        (Content::Warc | Content::Arc, _) => Verdict::Other("a web archive (html2rdf reads those)"),
        (Content::Xml, _) => judge_markup(text, named),
        (Content::Markup, _) if opens_with_tag(text, is_text_format) => judge_markup(text, named),
        // What we write by default may hold quads, whatever file it is sent to.
        (_, Some(Format::NTriples)) => Verdict::Format(Format::NQuads),
        (_, Some(format)) if is_text_format => Verdict::Format(format),
        (Content::Pyx, _) => Verdict::Other("PYX (html2rdf reads that)"),
        (Content::Rdf, _) => Verdict::Statements,
        _ if Content::of(text.as_bytes()) == Content::Rdf => Verdict::Statements,
        _ if opens_with_iri(text) => Verdict::Statements,
        _ if is_json(text) => Verdict::Other("JSON"),
        (_, Some(Format::Dot)) => Verdict::Other("a Graphviz drawing"),
        _ => Verdict::Text,
    }
}

/// An IRI in angle brackets looks much like a tag, and a literal may hold markup.
fn opens_with_tag(text: &str, is_named_as_text: bool) -> bool {
    let tag = text[1..].split('>').next().unwrap_or_default().to_ascii_lowercase();
    let name = tag.split_ascii_whitespace().next().unwrap_or_default();
    name.starts_with(['!', '?'])
        || name == "html"
        || tag[name.len()..].contains("xmlns")
        || (!is_named_as_text && name.bytes().all(|byte| byte.is_ascii_alphanumeric()) && text.contains("</"))
}

/// Turtle may open with a subject that no tag could be, such as `<>`, `<#me>` or `<http://…>`.
fn opens_with_iri(text: &str) -> bool {
    let inner = text.strip_prefix('<').and_then(|rest| rest.split_once('>')).map(|(inner, _)| inner);
    inner.is_some_and(|iri| {
        (iri.is_empty() || iri.contains('#') || iri.contains("://")) && !iri.contains(|c: char| c <= ' ' || c == '<')
    })
}

fn is_json(text: &str) -> bool {
    let inside = text.trim_start_matches(|c: char| c == '[' || c.is_ascii_whitespace()).strip_prefix('{');
    inside.is_some_and(|inside| inside.trim_ascii_start().starts_with('"'))
}

fn judge_markup(text: &str, named: Option<Format>) -> Verdict {
    let mut reader = quick_xml::Reader::from_str(text);
    let root = loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => break root,
            Ok(Event::Eof) | Err(_) if named == Some(Format::RdfXml) || text.contains("DOCTYPE rdf:RDF") => {
                return Verdict::Format(Format::RdfXml);
            }
            Ok(Event::Eof) | Err(_) => return Verdict::Other("markup"),
            Ok(_) => {}
        }
    };
    let name = String::from_utf8_lossy(root.local_name().as_ref().as_ref()).into_owned();
    let declares_rdf =
        root.attributes().flatten().any(|attribute| AsRef::<[u8]>::as_ref(&*attribute.value) == RDF.as_bytes());
    match name.as_str() {
        "RDF" => Verdict::Format(Format::RdfXml),
        "rss" | "feed" | "svg" | "opml" | "Ontology" => Verdict::Other("XML in another vocabulary"),
        _ if name.eq_ignore_ascii_case("html") => Verdict::Other("an HTML page (html2rdf reads those)"),
        // A single node may be the root.
        _ if named == Some(Format::RdfXml) && text.contains("xmlns") => Verdict::Format(Format::RdfXml),
        _ if declares_rdf && root.name().prefix().is_some() => Verdict::Format(Format::RdfXml),
        _ => Verdict::Other("HTML or XML"),
    }
}

/// Whether a statement or a tag comes first in an input that may open with something else, such as a warning.
pub(crate) fn first_sign(stream: &mut Stream) -> Option<Content> {
    let head = stream.peek(SAMPLE);
    head[..head.len().min(SAMPLE)].split(|byte| b"\r\n".contains(byte)).find_map(|line| match Content::of(line) {
        Content::Rdf => Some(Content::Rdf),
        _ => has_tag(line).then_some(Content::Markup),
    })
}

fn has_tag(line: &[u8]) -> bool {
    let is_tag = |inside: &[u8]| {
        let inside = inside.strip_prefix(b"/").unwrap_or(inside);
        let name = inside.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        match inside[name..] {
            [b'!' | b'?', ..] => name == 0,
            [b'>', ..] | [b'/', b'>', ..] => name > 0,
            [b' ' | b'\t', ..] => name > 0 && inside.contains(&b'='),
            _ => false,
        }
    };
    // A statement may hold a relative IRI, or markup in a literal.
    !line.trim_ascii_end().ends_with(b" .") && line.split(|&byte| byte == b'<').skip(1).any(is_tag)
}
