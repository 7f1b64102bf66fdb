//! Language tags: checking and mending. A tag is valid if it is well-formed by BCP 47.

use oxilangtag::LanguageTag;

use crate::report::{Class, Kind, Locate, Report};

/// A tag such as `en_US`, whose meaning is plain.
pub(crate) static MENDED_LANGUAGE: Kind = Kind::new(Class::Repair, "malformed-language-tag");
/// A tag that could not be mended. Its literal stays, as a plain string.
pub(crate) static INVALID_LANGUAGE: Kind = Kind::new(Class::Drop, "invalid-language-tag");

/// Mending looks no further into a tag than this.
const MENDED_LENGTH: usize = 64;

/// Whether `tag` is well-formed, in any letter case.
#[inline]
pub(crate) fn is_valid(tag: &str) -> bool {
    match tag.as_bytes() {
        [b'a'..=b'z', b'a'..=b'z'] => true,
        [b'a'..=b'z', b'a'..=b'z', b'-', a, b] => a.is_ascii_alphabetic() && b.is_ascii_alphabetic(),
        _ => LanguageTag::parse(tag).is_ok(),
    }
}

/// `tag`, mended if need be. Repairs and failures are reported; an empty tag is no language and no mistake.
#[inline]
pub(crate) fn checked<'a>(
    tag: &'a str,
    buffer: &'a mut String,
    at: impl Locate,
    report: &mut Report,
) -> Option<&'a str> {
    if tag.is_empty() || is_valid(tag) {
        return Some(tag).filter(|tag| !tag.is_empty());
    }
    let message = format_args!("\"{tag}\" is not a language tag");
    match mend(tag) {
        Some(mended) => {
            *buffer = mended;
            report.repair(&MENDED_LANGUAGE, at, message).then_some(buffer)
        }
        None => {
            report.note(&INVALID_LANGUAGE, at, message);
            None
        }
    }
}

/// The longest well-formed start of `tag`, with hyphens for underscores: `en-US` for `en_US.UTF-8`.
#[cold]
pub(crate) fn mend(tag: &str) -> Option<String> {
    let characters = tag.trim_start().chars().map(|c| if c == '_' { '-' } else { c }).take(MENDED_LENGTH);
    let mut mended: String = characters.take_while(|&c| c.is_alphanumeric() || c == '-').collect();
    while !is_valid(&mended) {
        mended.truncate(mended.rfind('-')?);
    }
    Some(mended)
}
