//! Where the parts of one element lie in the page's bytes, as lol_html finds them.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use lol_html::html_content::{Element, EndTag};
use lol_html::{AsciiCompatibleEncoding, ElementContentHandlers, HtmlRewriter, Selector, Settings};

static ANY: LazyLock<Selector> = LazyLock::new(|| "*".parse().expect("this is a selector"));

pub(super) struct AttributeParts {
    /// In lower case.
    pub(super) name: String,
    pub(super) name_span: Range<usize>,
    /// Without quotes.
    pub(super) value_span: Option<Range<usize>>,
}

pub(super) struct TagParts {
    /// In lower case.
    pub(super) name: String,
    pub(super) attributes: Vec<AttributeParts>,
    /// The offset after the `>`.
    pub(super) end: usize,
    /// Where the end tag starts, if it was asked for and found.
    pub(super) content_end: Option<usize>,
}

/// The start tag that `bytes` open with, if all of it is there.
pub(super) fn find(bytes: &[u8], wants_content: bool) -> Option<TagParts> {
    let (found, content_end) = (RefCell::new(None), Rc::new(Cell::new(None)));
    let on_element = |element: &mut Element<'_, '_>| {
        let span = element.source_location().bytes();
        if span.start == 0 {
            let attributes = element.attributes().iter().filter_map(|attribute| {
                let value_span = attribute.value_source_location().map(|location| location.bytes());
                Some(AttributeParts {
                    name: attribute.name(),
                    name_span: attribute.name_source_location()?.bytes(),
                    value_span,
                })
            });
            found.replace(Some(TagParts {
                name: element.tag_name(),
                attributes: attributes.collect(),
                end: span.end,
                content_end: None,
            }));
            let content_end = content_end.clone();
            element.on_end_tag(Box::new(move |tag: &mut EndTag<'_>| {
                content_end.set(Some(tag.source_location().bytes().start));
                Err(Enough.into())
            }))?;
        }
        if wants_content && found.borrow().is_some() { Ok(()) } else { Err(Enough.into()) }
    };
    let handlers = (std::borrow::Cow::Borrowed(&*ANY), ElementContentHandlers::default().element(on_element));
    let encoding = AsciiCompatibleEncoding::new(encoding_rs::WINDOWS_1252)?;
    let settings = Settings::new().with_strict(false).with_encoding(encoding).append_element_content_handler(handlers);
    // An error only says that the handlers have seen enough.
    let _ = HtmlRewriter::new(settings, |_: &[u8]| {}).write(bytes);
    found.take().map(|parts| TagParts { content_end: content_end.get(), ..parts })
}

#[derive(Debug, thiserror::Error)]
#[error("the element was found")]
struct Enough;
