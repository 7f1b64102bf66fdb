//! The text of the open elements, gathered once however deeply they nest.

use crate::extract::cut;

/// The bytes of one `text` or `text_content`. A longer one is cut.
pub(super) const TEXT_LIMIT: usize = 4 << 20;

/// White space as Python strips it, since the vocabulary was first written in that.
pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1C'..='\x1F')
}

/// One buffer that the open elements share, each from its first character that is not white space.
///
/// An element whose text outgrows the limit is given out at once, so the buffer holds no more than
/// a few times the limit.
#[derive(Default)]
pub(super) struct Contents {
    buffer: String,
    /// Where the text of each open element starts, outermost first, for those that have any.
    starts: Vec<usize>,
    /// How many of those have been given out.
    given: usize,
    /// Where the last character that is not white space ends.
    end: usize,
}

impl Contents {
    pub(super) fn clear(&mut self) {
        self.buffer.clear();
        self.starts.clear();
        (self.given, self.end) = (0, 0);
    }

    /// Adds text inside `depth` open elements. `overflow` gets the depth and the cut text of each that is now full.
    pub(super) fn add(&mut self, text: &str, depth: usize, overflow: &mut dyn FnMut(usize, &str)) {
        let rest = text.trim_start_matches(is_space);
        self.add_space(&text[..text.len() - rest.len()]);
        if rest.is_empty() {
            return;
        }
        self.starts.resize(depth, self.buffer.len());
        let core = rest.trim_end_matches(is_space);
        self.buffer.push_str(cut(core, TEXT_LIMIT + char::MAX.len_utf8()));
        self.end = self.buffer.len();
        while let Some(&start) = self.starts.get(self.given).filter(|&&start| self.end - start > TEXT_LIMIT) {
            overflow(self.given, cut(&self.buffer[start..], TEXT_LIMIT).trim_end_matches(is_space));
            self.given += 1;
        }
        let unused = self.starts.get(self.given).copied().unwrap_or(self.end);
        if unused > TEXT_LIMIT {
            self.buffer.drain(..unused);
            self.starts[self.given..].iter_mut().for_each(|start| *start -= unused);
            self.end -= unused;
        }
        self.add_space(&rest[core.len()..]);
    }

    /// White space past the limit could only be part of a text that is cut before it.
    fn add_space(&mut self, space: &str) {
        if self.given < self.starts.len() {
            self.buffer
                .push_str(cut(space, (self.end + TEXT_LIMIT + char::MAX.len_utf8()).saturating_sub(self.buffer.len())));
        }
    }

    /// Ends the element that has `depth` others around it, and returns its text unless it has none or was given out.
    pub(super) fn leave(&mut self, depth: usize) -> Option<&str> {
        let start = self.starts.get(depth).copied().filter(|_| depth >= self.given);
        self.starts.truncate(depth);
        self.given = self.given.min(depth);
        start.map(|start| &self.buffer[start..self.end])
    }
}
