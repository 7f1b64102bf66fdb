//! Merges sorted sequences with a tree of losers and offset-value codes.
//!
//! A code says where a record first differs from the one that beat it, and how. Most matches
//! are settled by comparing two codes, however long a prefix the records share.

use std::hint::select_unpredictable;
use std::io;

use super::{Duplicates, shared_length};

/// Records are compared in columns of this many bytes.
const COLUMN: usize = 4;
/// A code holds, from the top: the column counted backwards, its bytes, and how many those are.
const COLUMN_SHIFT: u32 = 35;
const LAST_COLUMN: usize = (1 << (u64::BITS - COLUMN_SHIFT)) - 2;
const EQUAL: u64 = 0;
const EXHAUSTED: u64 = u64::MAX;

/// The longest record that a code can describe.
pub(super) const RECORD_LIMIT: usize = LAST_COLUMN * COLUMN;

/// A cursor over records in byte order.
pub(crate) trait Ordered {
    /// Moves to the next record and says how many bytes it shares with the one before.
    /// Unless the two are equal, that may be rounded down to a multiple of four.
    fn advance(&mut self) -> io::Result<Option<usize>>;

    /// The record moved to.
    fn record(&self) -> &[u8];
}

#[derive(Clone, Copy)]
struct Player {
    code: u64,
    source: usize,
}

#[inline]
fn code(record: &[u8], shared: usize) -> u64 {
    if shared == record.len() {
        return EQUAL;
    }
    let column = shared / COLUMN;
    let rest = &record[column * COLUMN..];
    let bytes = rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
    let value = u64::from(u32::from_be_bytes(bytes)) << 3 | rest.len().min(COLUMN) as u64;
    ((LAST_COLUMN - column) as u64) << COLUMN_SHIFT | value
}

#[inline]
fn offset(code: u64) -> usize {
    (LAST_COLUMN - (code >> COLUMN_SHIFT) as usize) * COLUMN
}

/// The records of several sources, in order.
pub(crate) struct Tournament<S> {
    sources: Vec<S>,
    duplicates: Duplicates,
    /// The loser at each inner node of a heap-shaped tree whose leaves are the sources.
    losers: Vec<Player>,
    winner: Option<Player>,
}

impl<S: Ordered> Tournament<S> {
    pub(crate) fn new(sources: Vec<S>, duplicates: Duplicates) -> Self {
        Self { sources, duplicates, losers: Vec::new(), winner: None }
    }

    /// The sources. Merging starts afresh from wherever they are left.
    pub(crate) fn restart(&mut self) -> &mut Vec<S> {
        self.winner = None;
        &mut self.sources
    }

    /// The record moved to; `None` before the first and after the last.
    #[inline]
    pub(crate) fn current(&self) -> Option<&[u8]> {
        self.winner.filter(|winner| winner.code != EXHAUSTED).map(|winner| self.sources[winner.source].record())
    }

    /// Starts afresh, and moves to the first record. `start` puts a source on its own first, and says if it has one.
    pub(super) fn start(&mut self, mut start: impl FnMut(&mut S) -> io::Result<bool>) -> io::Result<()> {
        let count = self.sources.len();
        let mut winners = vec![Player { code: EXHAUSTED, source: 0 }; 2 * count.max(1)];
        self.losers = winners[..count].to_vec();
        for (source, cursor) in self.sources.iter_mut().enumerate() {
            let code = if start(cursor)? { code(cursor.record(), 0) } else { EXHAUSTED };
            winners[count + source] = Player { code, source };
        }
        for node in (1..count).rev() {
            (winners[node], self.losers[node]) = self.play(winners[2 * node], winners[2 * node + 1]);
        }
        self.winner = Some(winners[1]);
        Ok(())
    }

    #[inline]
    fn enter(&mut self, source: usize) -> io::Result<Player> {
        let cursor = &mut self.sources[source];
        Ok(Player { code: cursor.advance()?.map_or(EXHAUSTED, |shared| code(cursor.record(), shared)), source })
    }

    /// The winner and the loser.
    #[inline(always)]
    fn play(&self, a: Player, b: Player) -> (Player, Player) {
        if a.code == b.code {
            return self.break_tie(a, b);
        }
        let source = select_unpredictable(a.code < b.code, a.source, b.source);
        let loser = Player { code: a.code.max(b.code), source: a.source ^ b.source ^ source };
        (Player { code: a.code.min(b.code), source }, loser)
    }

    #[inline]
    fn break_tie(&self, a: Player, b: Player) -> (Player, Player) {
        if a.code == EQUAL || a.code == EXHAUSTED {
            return (a, b);
        }
        let (first, second) = (self.sources[a.source].record(), self.sources[b.source].record());
        let known = offset(a.code);
        let shared = known + shared_length(&first[known..], &second[known..]);
        match first.get(shared) <= second.get(shared) {
            true => (a, Player { code: code(second, shared), ..b }),
            false => (b, Player { code: code(first, shared), ..a }),
        }
    }

    #[inline]
    fn replace(&mut self, source: usize) -> io::Result<Player> {
        let mut player = self.enter(source)?;
        let mut node = (self.sources.len() + source) / 2;
        while node > 0 {
            (player, self.losers[node]) = self.play(player, self.losers[node]);
            node /= 2;
        }
        Ok(player)
    }
}

impl<S: Ordered> Ordered for Tournament<S> {
    #[inline]
    fn advance(&mut self) -> io::Result<Option<usize>> {
        let winner = match self.winner {
            None => {
                self.start(|source| Ok(source.advance()?.is_some()))?;
                return Ok(self.current().map(|_| 0));
            }
            Some(Player { code: EXHAUSTED, .. }) => return Ok(None),
            Some(mut winner) => loop {
                winner = self.replace(winner.source)?;
                if winner.code != EQUAL || self.duplicates == Duplicates::Keep {
                    break winner;
                }
            },
        };
        self.winner = Some(winner);
        Ok(match winner.code {
            EXHAUSTED => None,
            EQUAL => Some(self.record().len()),
            code => Some(offset(code)),
        })
    }

    #[inline]
    fn record(&self) -> &[u8] {
        self.current().unwrap_or_default()
    }
}
