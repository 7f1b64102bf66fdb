//! Items as canonical microformats2 JSON, a line a page.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::Range;

use super::classes::{class_of, modern_roots};
use super::format::{Dialect, Kind};
use super::items::{Item, Items, Property};
use super::limits;
use super::parser::{Consumer, Parser};
use super::rels::{Rels, escaped_length, push_array, push_string};
use super::values::{Value, absolute};
use crate::extract::emitter::PageState;
use crate::extract::outlet::{Memory, Outlet};
use crate::extract::{Destination, Emitter};
use crate::markup::inner_html;
use crate::report::Report;
use crate::tree::{Attr, Node, Visitor, Window};

/// Once an item's children take this many bytes they are written at once, ahead of its properties.
const HELD_CHILDREN: usize = 1 << 20;
/// The capacity that a closed item's buffers keep for the next.
const KEPT_CAPACITY: usize = 4 << 10;

/// Writes each page as one line of microformats2 JSON.
///
/// Items are written as they end, and so are the children of a large one. Properties and `rel`
/// links are held, up to [`limits::JSON`].
pub struct JsonWriter<W> {
    parser: Parser,
    builder: Builder<W>,
    page: PageState,
    memory: Memory,
}

impl<W: Write> JsonWriter<W> {
    /// A writer to `output`.
    pub fn new(output: W) -> Self {
        let builder = Builder {
            output,
            outcome: Ok(()),
            frames: Vec::new(),
            open: 0,
            held: 0,
            has_items: false,
            rels: Rels::default(),
            value: Value::default(),
            item: Vec::new(),
        };
        Self { parser: Parser::new(Dialect::Canonical), builder, page: PageState::default(), memory: Memory::default() }
    }
}

impl<W: Write> Visitor for JsonWriter<W> {
    fn visit(&mut self, window: &Window<'_>, report: &mut Report) -> io::Result<()> {
        let builder = &mut self.builder;
        if window.is_first() {
            (builder.held, builder.open, builder.has_items, builder.rels) = (0, 0, false, Rels::default());
            builder.output.write_all(br#"{"items":["#)?;
        }
        // The emitter gives the base URL and keeps the allowance; no triple goes through it.
        let nowhere = &mut io::sink();
        let outlet = Outlet::new(window, &mut self.memory, Destination::Items(nowhere));
        self.parser.parse(window, builder, &mut Emitter::new(window, &mut self.page, outlet, false, report));
        std::mem::replace(&mut builder.outcome, Ok(()))?;
        if window.is_last() {
            let mut end = b"],".to_vec();
            builder.rels.write(&mut end);
            end.extend(b"}\n");
            builder.output.write_all(&end)?;
            (builder.value, builder.item) = Default::default();
        }
        Ok(())
    }
}

/// An open item.
#[derive(Default)]
struct Frame {
    /// The names and values that `properties` point into.
    bytes: Vec<u8>,
    properties: Vec<(Range<u32>, Range<u32>)>,
    /// Those that are not written yet, each after a comma if it needs one.
    children: Vec<u8>,
    has_children: bool,
    /// Whether neither it nor an item around it is a property's value.
    may_stream: bool,
    /// Whether it has been written up to its `children`.
    is_streaming: bool,
    /// Whether it has dropped a value for lack of room.
    is_cut: bool,
}

impl Frame {
    fn size(&self) -> usize {
        self.bytes.len() + self.children.len() + size_of_val(&self.properties[..])
    }

    /// Gives the item, or what is left of one that streams, without its last brace. Properties are in alphabetical order.
    fn write(&mut self, item: &Item, root: Node<'_>, mut put: impl FnMut(&[u8])) {
        let types: BTreeSet<_> = match item.is_classic {
            true => item.formats.iter().map(|format| format.modern).collect(),
            false => modern_roots(class_of(root), Dialect::Canonical).collect(),
        };
        let mut start = Vec::with_capacity(64);
        start.extend(if self.is_streaming { &br#"],"type":"#[..] } else { br#"{"type":"# });
        push_array(types, &mut start);
        if let Some(id) = root.attribute(Attr::Id).filter(|id| !id.is_empty() && !item.is_classic) {
            start.extend(br#","id":"#);
            push_string(id, &mut start);
        }
        put(&start);
        put(br#","properties":{"#);
        let bytes = |range: &Range<u32>| &self.bytes[range.start as usize..range.end as usize];
        self.properties.sort_unstable_by_key(|(name, _)| (bytes(name), name.start));
        for (index, values) in self.properties.chunk_by(|a, b| bytes(&a.0) == bytes(&b.0)).enumerate() {
            put(if index == 0 { b"\"" } else { b",\"" });
            put(bytes(&values[0].0));
            for (index, (_, value)) in values.iter().enumerate() {
                put(if index == 0 { b"\":[" } else { b"," });
                put(bytes(value));
            }
            put(b"]");
        }
        put(b"}");
        if !self.children.is_empty() {
            [&br#","children":["#[..], &self.children, b"]"].into_iter().for_each(put);
        }
    }

    fn clear(&mut self) {
        for buffer in [&mut self.bytes, &mut self.children] {
            buffer.clear();
            buffer.shrink_to(KEPT_CAPACITY);
        }
        self.properties.clear();
        self.properties.shrink_to(KEPT_CAPACITY / 16);
    }
}

struct Builder<W> {
    output: W,
    outcome: io::Result<()>,
    /// The first `open` are in use.
    frames: Vec<Frame>,
    open: usize,
    /// The size of all open frames.
    held: usize,
    has_items: bool,
    rels: Rels,
    value: Value,
    /// The item that is being closed, without its last brace.
    item: Vec<u8>,
}

impl<W: Write> Builder<W> {
    fn write(&mut self, pieces: &[&[u8]]) {
        if self.outcome.is_ok() {
            self.outcome = pieces.iter().try_for_each(|piece| self.output.write_all(piece));
        }
    }

    /// The comma that goes before a new child of the first `open` items.
    fn separator(&mut self, open: usize) -> &'static [u8] {
        let has_any = if open == 0 { &mut self.has_items } else { &mut self.frames[open - 1].has_children };
        if std::mem::replace(has_any, true) { b"," } else { b"" }
    }

    fn has_room(&mut self, owner: usize, size: usize, element: Node<'_>, out: &mut Emitter<'_>) -> bool {
        let has_room = self.held + size <= limits::JSON;
        if !has_room && !std::mem::replace(&mut self.frames[owner].is_cut, true) {
            out.report.note(&limits::ITEM_SIZE_LIMIT, element, "an item is too large for JSON, so values were dropped");
        }
        has_room
    }

    /// Adds a value to its item. `nested` is the item that `element` is the root of.
    fn add(
        &mut self,
        items: &mut Items,
        property: &Property<'_>,
        element: Node<'_>,
        nested: Option<usize>,
        out: &mut Emitter<'_>,
    ) -> Option<()> {
        items.read(property, element, nested, &mut self.value, out)?;
        if property.kind == Kind::Url {
            self.value.text = absolute(&self.value.text, &mut String::new(), out)?.to_owned();
        }
        let texts = [Some(&self.value.text), self.value.alt.as_ref()].into_iter().flatten();
        let size = nested.map_or(0, |_| self.item.len()) + texts.map(|text| escaped_length(text)).sum::<usize>();
        self.has_room(property.owner, size, element, out).then_some(())?;
        let html = if property.kind == Kind::Embedded { Some(html_of(element, out)?) } else { None };
        self.has_room(property.owner, size + html.as_deref().map_or(0, escaped_length), element, out).then_some(())?;

        let frame = &mut self.frames[property.owner];
        let (before, json) = (frame.size(), &mut frame.bytes);
        let start = json.len() as u32;
        json.extend(property.name.as_bytes());
        let middle = json.len() as u32;
        let is_object = nested.is_some() || html.is_some();
        if nested.is_some() {
            json.extend(&self.item);
            json.extend(br#","value":"#);
        } else if is_object {
            json.extend(br#"{"value":"#);
        }
        push_value(&self.value, json);
        if let Some(html) = html {
            json.extend(br#","html":"#);
            push_string(html.trim_ascii(), json);
        }
        if is_object {
            json.push(b'}');
        }
        frame.properties.push((start..middle, middle..frame.bytes.len() as u32));
        self.held += frame.size() - before;
        Some(())
    }

    /// Writes the open items up to `last`, each as far as its children go.
    fn stream(&mut self, last: usize) {
        for index in 0..=last {
            if !std::mem::replace(&mut self.frames[index].is_streaming, true) {
                let separator = self.separator(index);
                self.write(&[separator, br#"{"children":["#]);
            }
            let children = std::mem::take(&mut self.frames[index].children);
            self.held -= children.len();
            self.write(&[&children]);
        }
    }

    fn add_child(&mut self, parent: usize, root: Node<'_>, out: &mut Emitter<'_>) {
        let item = std::mem::take(&mut self.item);
        if self.frames[parent].may_stream && self.held + item.len() > HELD_CHILDREN {
            self.stream(parent);
        }
        if self.frames[parent].is_streaming {
            let separator = self.separator(parent + 1);
            self.write(&[separator, &item, b"}"]);
        } else if self.has_room(parent, item.len(), root, out) {
            for piece in [self.separator(parent + 1), &item, b"}"] {
                self.frames[parent].children.extend(piece);
                self.held += piece.len();
            }
        }
        self.item = item;
    }
}

impl<W: Write> Consumer for Builder<W> {
    fn open_item(&mut self, _items: &Items, _root: Node<'_>, is_property: bool, _out: &mut Emitter<'_>) {
        let may_stream = !is_property && self.frames[..self.open].last().is_none_or(|parent| parent.may_stream);
        if self.open == self.frames.len() {
            self.frames.push(Frame::default());
        }
        let frame = &mut self.frames[self.open];
        (frame.may_stream, frame.is_streaming, frame.has_children, frame.is_cut) = (may_stream, false, false, false);
        self.open += 1;
    }

    fn close_item(&mut self, items: &mut Items, roles: &[Property<'_>], root: Node<'_>, out: &mut Emitter<'_>) {
        self.open -= 1;
        let index = self.open;
        let mut frame = std::mem::take(&mut self.frames[index]);
        self.held -= frame.size();
        self.item.clear();
        let is_written = index == 0 || frame.is_streaming;
        if is_written {
            let separator = if frame.is_streaming { b"" } else { self.separator(0) };
            self.write(&[separator]);
            frame.write(items.last(), root, |piece| self.write(&[piece]));
            self.write(&[b"}"]);
        } else {
            frame.write(items.last(), root, |piece| self.item.extend(piece));
        }
        frame.clear();
        self.frames[index] = frame;
        if !is_written && roles.is_empty() {
            self.add_child(index - 1, root, out);
        }
        // Each role after the first repeats the item.
        for (position, role) in roles.iter().enumerate() {
            if position == 0 || out.afford(self.item.len()) {
                self.add(items, role, root, Some(index), out);
            }
        }
    }

    fn property(&mut self, items: &mut Items, property: &Property<'_>, element: Node<'_>, out: &mut Emitter<'_>) {
        self.add(items, property, element, None, out);
    }

    fn link(&mut self, element: Node<'_>, rel: &str, href: &str, out: &mut Emitter<'_>) {
        self.rels.add(element, rel, href, out);
    }
}

/// The markup inside an element, with its URLs made absolute.
fn html_of(element: Node<'_>, out: &mut Emitter<'_>) -> Option<String> {
    let mut is_affordable = true;
    let html = inner_html(element, &mut |_, attribute| {
        let is_url =
            matches!(attribute.known, Attr::Href | Attr::Src | Attr::Poster | Attr::Data | Attr::Cite | Attr::Action);
        let url = is_url.then(|| absolute(attribute.value, &mut String::new(), out).map(str::to_owned))?;
        is_affordable &= url.is_some();
        url
    });
    (is_affordable && out.afford(html.len())).then_some(html)
}

fn push_value(value: &Value, json: &mut Vec<u8>) {
    let text = &value.text;
    let Some(alt) = &value.alt else { return push_string(text, json) };
    json.extend(br#"{"value":"#);
    push_string(text, json);
    json.extend(br#","alt":"#);
    push_string(alt, json);
    json.push(b'}');
}
