//! JSON-LD 1.1 in `script` elements. Each script is a document of its own.
//!
//! The processor is ours because oxjsonld, even with a trivial context, would take a third of the
//! time that all extractors together have, and because an error must cost one value, not the script.

mod containers;
mod context;
mod definition;
mod expansion;
mod json;
mod keywords;
mod literal;
mod loader;
mod mend;
mod place;
mod processing;
mod recognition;
mod schema_org;
mod script;
mod values;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use json::{Refusal, Tape};
pub use loader::{ContextLoader, LocalContexts};
pub(crate) use mend::{mend, mendable_length};
pub(crate) use recognition::{MEDIA_TYPE, contextless_objects, is_script, media_type_spelling};
pub(crate) use schema_org::{Spelling, is_loose_schema_org};

use self::expansion::Expander;
use self::processing::Contexts;
use self::recognition::script_type;
use self::script::Script;
use super::path::ends_here;
use super::{Emitter, Extractor, cut, improve, limits};
use crate::report::{Class, Kind, Position};
use crate::tree::{Attr, AttrSet, Node, Window};

static BROKEN_JSON: Kind = Kind::new(Class::Repair, "broken-jsonld");
static SCRIPT_TYPE: Kind = Kind::new(Class::Repair, "jsonld-script-type");
static NOT_JSON: Kind = Kind::new(Class::Drop, "unreadable-jsonld");
static NO_SUCH_SCRIPT: Kind = Kind::new(Class::Drop, "missing-jsonld-script");

/// The extractor for JSON-LD.
pub struct JsonLd {
    contexts: Contexts,
    tape: Tape,
    /// The start of a script that goes on in the next window.
    begun: String,
}

impl JsonLd {
    /// An extractor that gets remote contexts, other than schema.org's, from `loader`.
    pub fn new(loader: Arc<dyn ContextLoader>) -> Self {
        Self { contexts: Contexts::new(loader), tape: Tape::default(), begun: String::new() }
    }

    fn script(&mut self, element: Node<'_>, out: &mut Emitter<'_>) {
        let mut pieces = element.text_pieces();
        if let (Some(only), None, true) = (pieces.next(), pieces.next(), element.is_whole()) {
            return self.read(only, element, out);
        }
        let mut text = std::mem::take(&mut self.begun);
        if !element.is_carried() {
            text.clear();
        }
        for piece in element.text_pieces() {
            // A little more than the limit shows that it was passed.
            text.push_str(cut(piece, (limits::SCRIPT + 4).saturating_sub(text.len())));
        }
        if ends_here(element) {
            self.read(&text, element, out);
        } else {
            self.begun = text;
        }
    }

    fn read(&mut self, text: &str, element: Node<'_>, out: &mut Emitter<'_>) {
        if text.trim_ascii().is_empty() {
            return;
        }
        let mut script = Script::new(element, out);
        let mut is_cut = text.len() > limits::SCRIPT;
        let mut text = Cow::from(cut(text, limits::SCRIPT));
        // Mended JSON is valid, and each cut makes it smaller, so this ends.
        while let Err(refusal) = parse(&mut self.tape, &text) {
            let end =
                if let Refusal::TooLarge(at) = refusal { at.saturating_sub(4096) } else { mendable_length(&text) };
            is_cut |= end < text.len();
            let message = Broken(&text, refusal);
            match mend(cut(&text, end)) {
                Some(mended) if is_cut || script.repair(&BROKEN_JSON, message) => text = mended.into(),
                Some(_) => return,
                None => return script.note(&NOT_JSON, message),
            }
        }
        if is_cut {
            script.limit("the script is too large; its end was dropped");
        }
        Expander::run(script, &mut self.contexts, self.tape.root(&text).value());
    }
}

impl Extractor for JsonLd {
    fn name(&self) -> &'static str {
        "jsonld"
    }

    fn extract(&mut self, window: &Window<'_>, out: &mut Emitter<'_>) {
        // By the standard, a fragment picks one script. Only strict mode lets it hide the others.
        if out.report.is_strict()
            && window.is_whole()
            && let Some((_, id)) = out.address().split_once('#').filter(|(_, id)| !id.is_empty())
        {
            let message = format_args!("loading document failed: #{id} is no JSON-LD script");
            return match window.element_by_id(id).filter(|&element| is_script(element)) {
                Some(element) => self.script(element, out),
                None => out.report.note(&NO_SUCH_SCRIPT, Position::Unknown, message),
            };
        }
        if window.is_whole() && !window.values_of(Attr::Type).any(|value| media_type_spelling(value).is_some()) {
            return;
        }
        for element in window.elements_with(AttrSet::of(&[Attr::Type])) {
            let is_read = script_type(element).is_some_and(|spelling| {
                spelling == Spelling::Exact
                    || improve(out.report, &SCRIPT_TYPE, element, "the script's type is meant to be JSON-LD's")
            });
            if is_read {
                self.script(element, out);
            }
        }
    }
}

/// Parses a script's text. A document inside a string is JSON, but of no use as it stands.
pub(crate) fn parse(tape: &mut Tape, text: &str) -> Result<(), Refusal> {
    if mend::quoted_document(text).is_some() { Err(Refusal::Syntax(0)) } else { tape.parse(text) }
}

/// Says where a script stops being JSON.
#[derive(Clone, Copy)]
pub(crate) struct Broken<'a>(pub(crate) &'a str, pub(crate) Refusal);

impl std::fmt::Display for Broken<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self(text, Refusal::Syntax(at) | Refusal::TooLarge(at)) = *self;
        match cut(&text[at..], 24) {
            "" => f.write_str("invalid script element: its JSON ends too early"),
            rest => write!(f, "invalid script element: it stops being JSON at {rest:?}"),
        }
    }
}
