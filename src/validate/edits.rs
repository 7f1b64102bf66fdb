//! The edits that fixes decide on, sorted into the order of the page. They spill to disk when they are many.

use std::io;

use crate::report::{Locate, Position};
use crate::spill::{Duplicates, Sorted, Sorter};
use crate::tree::{Node, Tag};

const MEMORY: usize = 4 << 20;

/// One change to an element. Attributes go by their names in the page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Edit {
    Set(String, String),
    Rename(String, String),
    Remove(String),
    Content(String),
}

/// The line and column of a start tag.
pub(super) type Place = (u64, u64);

#[derive(Default)]
pub(super) struct Edits {
    sorter: Option<Sorter>,
    count: u64,
}

impl Edits {
    pub(super) fn push(&mut self, node: Node<'_>, edit: &Edit) -> io::Result<()> {
        let Position::LineColumn(line, column) = node.locate() else { return Ok(()) };
        let (action, name, value) = match edit {
            Edit::Set(name, value) => ("s", name.as_str(), value.as_str()),
            Edit::Rename(name, new_name) => ("n", name.as_str(), new_name.as_str()),
            Edit::Remove(name) => ("r", name.as_str(), ""),
            Edit::Content(markup) => ("c", "", markup.as_str()),
        };
        self.count += 1;
        // Elements that a tag only implies stand at its place too, and go before it.
        let rank = [Tag::Html, Tag::Body].iter().position(|&tag| node.is(tag)).unwrap_or(2) as u64;
        let key = [line, column, rank << 62 | self.count].map(u64::to_be_bytes);
        let text = [node.name(), " ", action, " ", name, " ", value].map(str::as_bytes);
        let sorter = self.sorter.get_or_insert_with(|| Sorter::new(MEMORY, Duplicates::Keep));
        sorter.push_parts(&[&[key.as_flattened()], &text[..]].concat())
    }

    pub(super) fn sorted(self) -> io::Result<SortedEdits> {
        let mut sorted = self.sorter.map(Sorter::finish).transpose()?;
        sorted.as_mut().map(Sorted::next).transpose()?;
        Ok(SortedEdits(sorted))
    }
}

pub(super) struct SortedEdits(Option<Sorted>);

/// All edits to one element.
pub(super) struct Batch {
    pub(super) place: Place,
    pub(super) element: String,
    pub(super) edits: Vec<Edit>,
}

impl SortedEdits {
    pub(super) fn next(&mut self) -> io::Result<Option<Batch>> {
        let mut batch: Option<Batch> = None;
        while let Some(sorted) = &mut self.0
            && let Some((place, element, edit)) = sorted.current().and_then(decode)
        {
            let batch = batch.get_or_insert_with(|| Batch { place, element: element.to_owned(), edits: Vec::new() });
            if batch.place != place || batch.element != element {
                break;
            }
            batch.edits.push(edit);
            sorted.next()?;
        }
        Ok(batch)
    }
}

fn decode(record: &[u8]) -> Option<(Place, &str, Edit)> {
    let number = |at: usize| record[at..].first_chunk().copied().map(u64::from_be_bytes);
    let mut fields = str::from_utf8(record.get(24..)?).ok()?.splitn(4, ' ');
    let (element, action, name, value) = (fields.next()?, fields.next()?, fields.next()?.into(), fields.next()?.into());
    let edit = match action {
        "s" => Edit::Set(name, value),
        "n" => Edit::Rename(name, value),
        "r" => Edit::Remove(name),
        _ => Edit::Content(value),
    };
    Some(((number(0)?, number(8)?), element, edit))
}
