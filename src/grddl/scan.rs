//! Feeds discovery from HTML bytes, without a tree.
//!
//! A survey first finds how far the tags that could matter reach, which on most pages is nowhere.
//! lol_html then reads that far, unless a flat scan might differ from the tree or the stretch is short.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::sync::LazyLock;

use lol_html::html_content::Element;
use lol_html::{ElementContentHandlers, HtmlRewriter, MemorySettings, Selector, Settings, doc_text};
use memchr::memmem;

use super::discovery::{Anchor, Discovery, RDF_CUES, Route};
use crate::scan::{Block, WIDTH, find};
use crate::soup::{Context, decode_references};

/// The bytes that the survey tests at once.
const STEP: usize = 64;

/// A tag longer than this is taken to matter, unread.
const LONGEST_TAG: usize = 2 << 10;
/// Up to this many bytes, a tree costs less than starting lol_html.
const SHORT: usize = 1 << 10;

const MEMORY: usize = 8 << 20;

/// After these, the tree builder hides, moves or tokenizes tags in ways that a flat scan cannot see.
const OBSTACLES: &[&str] = &["noscript", "template", "svg", "math", "select", "frameset", "table"];

/// What a scan finds.
pub(super) enum Scan<'p> {
    /// The page's links.
    Done(Discovery),
    /// The start of the page, whose tree has the same links as the whole page's.
    NeedsTree(&'p [u8]),
}

/// Scans a whole page in an ASCII-compatible encoding.
pub(super) fn scan(page: &[u8]) -> Scan<'_> {
    let Some(reach) = survey(page) else { return Scan::Done(Discovery::default()) };
    let start = &page[..reach];
    // The encoding of anything else may show only later in the page.
    let is_plain = || find(start, 0, |bytes| !bytes.at_most(0x7F) | bytes.is(0x1B)) == reach;
    if reach <= SHORT && is_plain() {
        return Scan::NeedsTree(start);
    }
    read_if_flat(start).map_or_else(|| Scan::NeedsTree(if is_plain() { start } else { page }), Scan::Done)
}

fn read_if_flat(page: &[u8]) -> Option<Discovery> {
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
    let mut survey = Survey::default();
    let lower_case = Block::load(&[0x20; WIDTH], 0);
    for start in (0..page.len()).step_by(STEP) {
        let mut hits = 0;
        let mut test = |bytes: &[u8]| {
            for offset in (0..STEP).step_by(WIDTH) {
                let [first, last] = [1, 4].map(|letter| Block::load(bytes, offset + letter) | lower_case);
                let head_or_html = first.is(b'h') & (last.is(b'd') | last.is(b'l'));
                let link_or_base = (first.is(b'l') & last.is(b'k')) | (first.is(b'b') & last.is(b'e'));
                let mut names = head_or_html | link_or_base | (first.is(b'f') & last.is(b'm'));
                if survey.may_transform {
                    names = names | first.is(b'a');
                }
                hits |= u64::from((Block::load(bytes, offset).is(b'<') & names).mask()) << offset;
            }
        };
        match page[start..].first_chunk::<{ STEP + 4 }>() {
            Some(bytes) => test(bytes),
            None => {
                let mut padded = [0; STEP + 4];
                padded[..page.len() - start].copy_from_slice(&page[start..]);
                test(&padded);
            }
        }
        while hits != 0 {
            let (at, could_transform) = (start + hits.trailing_zeros() as usize, survey.may_transform);
            hits &= hits - 1;
            if survey.take(page, at).is_none() {
                return Some(page.len());
            }
            if survey.may_transform != could_transform {
                // The rest of this step was not tested for anchors.
                hits = !1 << (at - start) & u64::MAX >> (STEP - STEP.min(page.len() - start));
            }
        }
    }
    survey.reach.map(|reach| reach.max(survey.base_reach))
}

#[derive(Default)]
struct Survey {
    reach: Option<usize>,
    base_reach: usize,
    /// Whether there was a profile that may be data-view.
    may_transform: bool,
    text: String,
}

impl Survey {
    /// Takes what may be a tag. `None` if all of the page has to be read.
    fn take(&mut self, page: &[u8], at: usize) -> Option<()> {
        let names = ["link", "a", "head", "base", "html", "frameset"];
        let name = match names.into_iter().find(|name| page[at] == b'<' && opens(&page[at..], name)) {
            // It can take the place of the body, with the links in that.
            Some("frameset") if self.reach.is_some() => return None,
            Some("frameset") | None => return Some(()),
            Some(name) => name,
        };
        let end = at + tag_length(&page[at..page.len().min(at + LONGEST_TAG)])?;
        let text = lower_text(&page[at..end], &mut self.text);
        let matters = match name {
            "base" => {
                self.base_reach = self.base_reach.max(end);
                false
            }
            "html" => text.contains(":transformation"),
            "head" => text.contains("profile"),
            _ => {
                (self.may_transform && text.contains("transformation"))
                    || (name == "link" && RDF_CUES.iter().any(|cue| text.contains(cue)))
            }
        };
        if matters {
            self.reach = self.reach.max(Some(end));
            // A bare fragment names the base, which may be any URL.
            self.may_transform |= name == "head" && (text.contains("data-view") || text.contains('#'));
        }
        Some(())
    }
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
        at = find(bytes, at, |bytes| bytes.is(b'=') | bytes.is(b'>')) + 1;
        if *bytes.get(at - 1)? == b'>' {
            return Some(at);
        }
        // An equals sign with no name before it would start a name, not a value.
        if !bytes[at - 2].is_ascii_alphanumeric() {
            return None;
        }
        let value = bytes[at..].trim_ascii_start();
        at = bytes.len() - value.len();
        at += match *value.first()? {
            quote @ (b'"' | b'\'') => find(value, 1, |bytes| bytes.is(quote)) + 1,
            _ => value.iter().position(|&byte| byte == b'>' || byte.is_ascii_whitespace())?,
        };
    }
}

/// A tag in lower case, with its character references decoded.
fn lower_text<'t>(tag: &[u8], text: &'t mut String) -> &'t str {
    let tag = str::from_utf8(tag).map_or_else(|_| String::from_utf8_lossy(tag), Cow::Borrowed);
    text.clear();
    text.push_str(&decode_references(&tag, Context::Attribute));
    text.make_ascii_lowercase();
    text
}

fn read(page: &[u8]) -> Option<Discovery> {
    let discovery = RefCell::new(Discovery::default());
    // A `head` tag is ignored once anything else has made the tree builder imply one.
    let may_start_head = Cell::new(true);
    static ANY: LazyLock<Selector> = LazyLock::new(|| "*".parse().expect("this is a selector"));
    let on_element = ElementContentHandlers::default().element(|element: &mut Element<'_, '_>| {
        let name = element.tag_name();
        let is_head = name == "head" && may_start_head.get();
        may_start_head.set(may_start_head.get() && name == "html");
        take(element, &name, is_head, &mut discovery.borrow_mut())
            .ok_or_else(|| "the value depends on the encoding".into())
    });
    let on_text = doc_text!(|text| {
        if may_start_head.get() && !text.as_str().trim_ascii().is_empty() {
            return Err("text before the head".into());
        }
        Ok(())
    });
    let settings = Settings::new()
        .append_element_content_handler((Cow::Borrowed(&*ANY), on_element))
        .append_document_content_handler(on_text)
        .with_strict(false)
        .with_memory_settings(MemorySettings::new().with_max_allowed_memory_usage(MEMORY));
    let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
    rewriter.write(page).ok()?;
    rewriter.end().ok()?;
    Some(discovery.into_inner())
}

/// Takes one start tag. `None` if a URL in it is not plain ASCII, or if the root names transformations.
fn take(element: &Element<'_, '_>, name: &str, is_head: bool, discovery: &mut Discovery) -> Option<()> {
    let attribute = |name| {
        let value = element.get_attribute(name)?;
        Some(match decode_references(&value, Context::Attribute) {
            Cow::Owned(decoded) => decoded,
            Cow::Borrowed(_) => value,
        })
    };
    let plain =
        |value: String| value.bytes().all(|byte| byte.is_ascii() && !matches!(byte, 0 | b'\r' | 0x1B)).then_some(value);
    match (name, matches!(name, "base" | "link" | "a").then(|| attribute("href")).flatten()) {
        _ if is_head => {
            let profiles = plain(attribute("profile").unwrap_or_default())?;
            profiles.split_ascii_whitespace().for_each(|profile| discovery.add(Route::Profile, profile));
        }
        ("html", _) if element.attributes().iter().any(|it| it.name().ends_with(":transformation")) => return None,
        ("base", Some(href)) => discovery.add_base(&plain(href)?),
        ("link" | "a", Some(href)) => {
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
