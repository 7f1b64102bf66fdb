//! Runs Rio on one statement, and says where and why it stopped.

use std::io::{self, Read};

use rio_api::model::Quad;
use rio_api::parser::{ParseError, QuadsParser};
use rio_turtle::{TriGParser, TurtleError};

use super::NESTING_LIMIT;
use super::context::{Context, Failure};
use super::outline;
use super::text::count_lines;

/// A failure, so many bytes into the statement.
pub(super) struct Halt {
    pub at: usize,
    pub failure: Failure,
}

/// Parses `text` and then `end`. Rio gives a triple to `take` before it knows that the object is whole.
pub(super) fn parse(
    text: &[u8],
    end: &[u8],
    context: &Context,
    take: &mut dyn FnMut(Quad<'_>) -> Result<(), Failure>,
) -> Result<(), Halt> {
    // Between brackets, Rio does without semicolons.
    let surplus = outline::surplus_term(text);
    let (read, end) = surplus.map_or((text, end), |at| (&text[..at], b""));
    let (declarations, mut own) = (context.declarations(read), None);
    let outcome = TriGParser::new(declarations.as_bytes().chain(read).chain(end), context.base.clone())
        .parse_all::<TurtleError>(&mut |quad| {
            own = take(quad).err();
            if own.is_some() { Err(io::Error::from(io::ErrorKind::Other).into()) } else { Ok(()) }
        });
    let Err(error) = outcome else { return Ok(()) };
    let at = offset(&error, declarations.len(), read);
    let failure = own.unwrap_or_else(|| match surplus {
        Some(_) if at == read.len() => Failure::Syntax(count_lines(read), "expected ',', ';' or ']'".to_owned()),
        _ => explain(&error, declarations.len(), text),
    });
    Err(Halt { at, failure })
}

/// How many triples of `text` have their punctuation before the mistake `at`.
pub(super) fn count_whole(text: &[u8], at: usize, context: &Context) -> usize {
    let mut count = 0;
    let _ = parse(&text[..outline::last_separator(&text[..at])], b" ", context, &mut |_| {
        count += 1;
        Ok(())
    });
    count
}

/// Whether `text` is the start of a TriG document, and whether it is a whole one.
pub(super) fn try_parse(text: &[u8], context: &Context) -> (bool, bool) {
    let outcome = parse(text, b"", context, &mut |_| Ok(()));
    (outcome.as_ref().err().is_none_or(|halt| halt.at == text.len()), outcome.is_ok())
}

/// The cause of an error in `text`, before which the parser read `lead` bytes on the same line.
pub(super) fn explain(error: &TurtleError, lead: usize, text: &[u8]) -> Failure {
    let (message, at) = (error.to_string(), offset(error, lead, text));
    // The position in the message is not one in the input.
    let message = message.rsplit_once(" on line ").map_or(&*message, |(message, _)| message);
    if message.contains("nested constructions") {
        return Failure::Limit(&NESTING_LIMIT, "brackets are nested too deep".to_owned());
    }
    // Rio shows a byte as a character, and may stop just past bytes that are not UTF-8.
    let mut start = 0;
    let mut character = None;
    for chunk in text.utf8_chunks() {
        let (valid, end) = (chunk.valid(), start + chunk.valid().len());
        if !chunk.invalid().is_empty() && (end..=end + chunk.invalid().len()).contains(&at) {
            return Failure::Syntax(count_lines(&text[..end]), "the statement is not in UTF-8".to_owned());
        }
        if (start..end).contains(&at) {
            character = valid.char_indices().take_while(|(index, _)| start + index <= at).last();
            break;
        }
        start = end + chunk.invalid().len();
    }
    let message = match (message, character) {
        ("premature end of file", _) => "the statement is not complete".to_owned(),
        (_, Some((_, found))) if message.starts_with("unexpected") => format!("unexpected character {found:?}"),
        _ if message.ends_with("No scheme found in an absolute IRI") => format!("{message}; --base names a base"),
        _ => message.to_owned(),
    };
    Failure::Syntax(count_lines(&text[..at]), message)
}

fn offset(error: &TurtleError, lead: usize, text: &[u8]) -> usize {
    let Some(position) = error.textual_position() else { return text.len() };
    let (line, column) = (position.line_number() as usize, position.byte_number() as usize);
    let at = match line.checked_sub(2) {
        None => column.saturating_sub(lead + 1),
        Some(line) => memchr::memchr_iter(b'\n', text).nth(line).map_or(text.len(), |end| end + column),
    };
    at.min(text.len())
}
