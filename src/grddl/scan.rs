//! Feeds discovery from HTML bytes, without a tree.
//!
//! A survey first finds how far the tags that could matter reach, which on most pages is nowhere.
//! lol_html then reads that far. Wherever a flat scan might differ from the tree, it gives up.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use lol_html::html_content::Element;
use lol_html::{HtmlRewriter, MemorySettings, Settings, doc_text, element};
use memchr::{memchr, memchr2, memmem};

use super::discovery::{Anchor, Discovery, RDF_CUES, Route};
use crate::scan::{Block, WIDTH};
use crate::soup::{Context, decode_references};

/// A tag longer than this is taken to matter, unread.
const LONGEST_TAG: usize = 2 << 10;
const MEMORY: usize = 8 << 20;

/// After these, the tree builder hides, moves or tokenizes tags in ways that a flat scan cannot see.
const OBSTACLES: &[&str] = &["noscript", "template", "svg", "math", "select", "frameset", "table"];

/// The links of a whole page in an ASCII-compatible encoding, or `None` if only its tree can tell.
pub(super) fn scan(page: &[u8]) -> Option<Discovery> {
    let Some(reach) = survey(page) else { return Some(Discovery::default()) };
    let page = &page[..reach];
    let mut tags = memchr::memchr_iter(b'<', page);
    if tags.any(|at| OBSTACLES.iter().any(|name| opens(&page[at..], name))) {
        return None;
    }
    // A stray end tag can start the body, and lol_html does not show it.
    let head = memchr::memchr_iter(b'<', page).rfind(|&at| opens(&page[at..], "head"));
    let has_early_end_tag = head.is_some_and(|head| memmem::find(&page[..head], b"</").is_some());
    if has_early_end_tag { None } else { read(page.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(page)) }
}

/// The end of the last tag that may bear on the links, or `None` if there are no links.
///
/// It looks at every `<link` and the like, even in a script or a comment, so it misses none.
fn survey(page: &[u8]) -> Option<usize> {
    let (mut reach, mut base_reach, mut has_profile) = (None, 0, false);
    let (lower_case, mut text) = (Block::load(&[0x20; WIDTH], 0), Vec::new());
    for start in (0..page.len()).step_by(WIDTH) {
        let [first, last] = [1, 4].map(|offset| Block::load(page, start + offset) | lower_case);
        let head_or_html = first.is(b'h') & (last.is(b'd') | last.is(b'l'));
        let mut names = (first.is(b'l') & last.is(b'k')) | head_or_html | (first.is(b'b') & last.is(b'e'));
        if has_profile {
            names = names | first.is(b'a');
        }
        let mut hits = (Block::load(page, start).is(b'<') & names).mask();
        while hits != 0 {
            let at = start + hits.trailing_zeros() as usize;
            hits &= hits - 1;
            let Some(name) = ["link", "a", "head", "base", "html"].into_iter().find(|name| opens(&page[at..], name))
            else {
                continue;
            };
            let Some(length) = tag_length(&page[at..page.len().min(at + LONGEST_TAG)]) else { return Some(page.len()) };
            lower_text(&page[at..at + length], &mut text);
            let text = String::from_utf8_lossy(&text);
            let matters = match name {
                "base" => {
                    base_reach = base_reach.max(at + length);
                    false
                }
                "html" => text.contains(":transformation"),
                "head" => text.contains("profile"),
                _ => {
                    (has_profile && text.contains("transformation"))
                        || (name == "link" && RDF_CUES.iter().any(|cue| text.contains(cue)))
                }
            };
            if matters {
                reach = reach.max(Some(at + length));
                has_profile |= name == "head";
            }
        }
    }
    reach.map(|reach| reach.max(base_reach))
}

/// Whether `bytes`, which start with `<`, open a tag of this name.
fn opens(bytes: &[u8], name: &str) -> bool {
    bytes.get(name.len() + 1).is_some_and(|&next| next.is_ascii_whitespace() || matches!(next, b'/' | b'>'))
        && bytes[1..=name.len()].eq_ignore_ascii_case(name.as_bytes())
}

/// The length of the tag at the start of `bytes`; `None` if it does not end there, or is oddly quoted.
fn tag_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr2(b'=', b'>', &bytes[at..])? + 1;
        if bytes[at - 1] == b'>' {
            return Some(at);
        }
        // An equals sign with no name before it would start a name, not a value.
        if !bytes[at - 2].is_ascii_alphanumeric() {
            return None;
        }
        let value = bytes[at..].trim_ascii_start();
        at = bytes.len() - value.len();
        at += match *value.first()? {
            quote @ (b'"' | b'\'') => memchr(quote, &value[1..])? + 2,
            _ => value.iter().position(|&byte| byte == b'>' || byte.is_ascii_whitespace())?,
        };
    }
}

/// A tag in lower case, with its character references decoded.
fn lower_text(tag: &[u8], text: &mut Vec<u8>) {
    text.clear();
    match memchr(b'&', tag) {
        Some(_) => text.extend(decode_references(&String::from_utf8_lossy(tag), Context::Attribute).as_bytes()),
        None => text.extend(tag),
    }
    text.make_ascii_lowercase();
}

fn read(page: &[u8]) -> Option<Discovery> {
    let discovery = RefCell::new(Discovery::default());
    // A `head` tag is ignored once anything else has made the tree builder imply one.
    let may_start_head = Cell::new(true);
    let on_element = element!("*", |element| {
        let is_head = element.tag_name() == "head" && may_start_head.get();
        may_start_head.set(may_start_head.get() && element.tag_name() == "html");
        take(element, is_head, &mut discovery.borrow_mut()).ok_or_else(|| "the value depends on the encoding".into())
    });
    let on_text = doc_text!(|text| {
        if may_start_head.get() && !text.as_str().trim_ascii().is_empty() {
            return Err("text before the head".into());
        }
        Ok(())
    });
    let settings = Settings::new()
        .append_element_content_handler(on_element)
        .append_document_content_handler(on_text)
        .with_strict(false)
        .with_memory_settings(MemorySettings::new().with_max_allowed_memory_usage(MEMORY));
    let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
    rewriter.write(page).ok()?;
    rewriter.end().ok()?;
    Some(discovery.into_inner())
}

/// Takes one start tag. `None` if a URL in it is not plain ASCII, or if the root names transformations.
fn take(element: &Element<'_, '_>, is_head: bool, discovery: &mut Discovery) -> Option<()> {
    let attribute = |name| {
        let value = element.get_attribute(name)?;
        Some(match decode_references(&value, Context::Attribute) {
            Cow::Owned(decoded) => decoded,
            Cow::Borrowed(_) => value,
        })
    };
    let plain =
        |value: String| value.bytes().all(|byte| byte.is_ascii() && !matches!(byte, 0 | b'\r' | 0x1B)).then_some(value);
    match (&*element.tag_name(), attribute("href")) {
        _ if is_head => {
            let profiles = plain(attribute("profile").unwrap_or_default())?;
            profiles.split_ascii_whitespace().for_each(|profile| discovery.add(Route::Profile, profile));
        }
        ("html", _) if element.attributes().iter().any(|it| it.name().ends_with(":transformation")) => return None,
        ("base", Some(href)) => discovery.add_base(&plain(href)?),
        (name @ ("link" | "a"), Some(href)) => {
            let [rel, media_type, title] = &["rel", "type", "title"].map(|name| attribute(name).unwrap_or_default());
            for route in
                discovery.routes_of(&Anchor { is_link_element: name == "link", rel, href: &href, media_type, title })
            {
                discovery.add(route, &plain(href.clone())?);
            }
        }
        _ => {}
    }
    Some(())
}
