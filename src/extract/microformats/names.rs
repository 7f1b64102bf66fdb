//! The parts of a card's name that its full name implies, and the other way round.

use super::limits::ITEM_SIZE_LIMIT;
use super::statements::on_one_line;
use super::tables::{FULL_NAME, NAME_PARTS, NICKNAME, ORGANIZATION_NAME};
use crate::extract::Emitter;
use crate::rdf::{GlobalLabel, Term};
use crate::tree::Node;

const GIVEN: usize = 1;
const FAMILY: usize = 3;
const FULL: usize = 5;
const ORGANIZATION: usize = 6;
/// Text longer than this is no name, and nothing is implied from it.
const LONGEST: usize = 512;

/// The first value of each of [`NAME_PARTS`], then the full name and the organisation's.
#[derive(Default)]
pub(super) struct Name {
    text: String,
    spans: [Option<(u16, u16)>; 7],
    is_too_long: bool,
}

impl Name {
    /// Takes note of any statement about the card.
    #[inline]
    pub(super) fn note(&mut self, predicate: &str, value: &str) {
        let slot = NAME_PARTS.iter().chain(&[FULL_NAME, ORGANIZATION_NAME]).position(|known| *known == predicate);
        if let Some(span @ None) = slot.map(|slot| &mut self.spans[slot]) {
            let start = self.text.len() as u16;
            let value = on_one_line(value.trim_ascii());
            self.text.push_str(if value.len() <= LONGEST { &value } else { "" });
            self.is_too_long |= value.len() > LONGEST && predicate != ORGANIZATION_NAME;
            *span = Some((start, self.text.len() as u16));
        }
    }

    fn get(&self, slot: usize) -> Option<&str> {
        self.spans[slot].map(|(start, end)| &self.text[start.into()..end.into()])
    }

    /// States what is missing from `card` and its structured name, `parts`.
    pub(super) fn complete(&self, card: GlobalLabel, parts: GlobalLabel, root: Node<'_>, out: &mut Emitter<'_>) {
        if self.is_too_long {
            return out.report.note(&ITEM_SIZE_LIMIT, root, "a card's name is too long for its parts to be implied");
        }
        let Some(full) = self.get(FULL) else {
            let known: Vec<_> = (0..NAME_PARTS.len()).filter_map(|slot| self.get(slot)).collect();
            if self.get(GIVEN).or(self.get(FAMILY)).is_some_and(|part| !part.is_empty()) {
                out.triple(card.term(), FULL_NAME, Term::string(&known.join(" ")));
            }
            return;
        };
        // The other parts are no candidates: "Dr Mo Reed" with a marked prefix is not called "Dr".
        let is_marked = |word: &&str| {
            let word = word.trim_end_matches(',');
            [0, 2, 4]
                .into_iter()
                .filter_map(|slot| self.get(slot))
                .any(|part| part.split(' ').any(|known| known == word))
        };
        let mut words = full.split_whitespace().filter(|word| !is_marked(word));
        let Some(first) = words.next() else { return };
        if self.get(ORGANIZATION).is_some_and(|organization| organization == full || organization == first) {
            return;
        }
        let implied = match (first.strip_suffix(','), words.clone().next(), words.next_back()) {
            (Some(family), Some(given), _) => [(GIVEN, given), (FAMILY, family)],
            (_, _, Some(last)) => [(GIVEN, first), (FAMILY, last)],
            _ => {
                if self.get(GIVEN).or(self.get(FAMILY)).is_none() {
                    out.triple(parts.term(), NICKNAME, Term::string(first));
                }
                return;
            }
        };
        for (slot, word) in implied.map(|(slot, word)| (slot, word.trim_end_matches(','))) {
            let other = self.get(GIVEN + FAMILY - slot);
            if self.get(slot).is_none() && !word.is_empty() && other != Some(word) {
                out.triple(parts.term(), NAME_PARTS[slot], Term::string(word));
            }
        }
    }
}
