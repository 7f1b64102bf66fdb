//! The namespace prefixes in scope.

use hashbrown::HashMap;

/// The bytes of bindings that are remembered at one time.
const CAPACITY: usize = 4 << 20;
const OVERHEAD: usize = 128;

/// Maps prefixes to `T`, and forgets each binding when its element ends.
pub(super) struct Scopes<T> {
    bindings: HashMap<Box<str>, T>,
    undo: Vec<Undo<T>>,
    weight: usize,
}

struct Undo<T> {
    depth: usize,
    prefix: Box<str>,
    hidden: Option<T>,
    weight: usize,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { bindings: HashMap::new(), undo: Vec::new(), weight: 0 }
    }
}

impl<T> Scopes<T> {
    /// Binds `prefix` for the element at `depth`. Returns false if there is no room for `size` more bytes.
    pub(super) fn bind(&mut self, depth: usize, prefix: &str, value: T, size: usize) -> bool {
        let weight = OVERHEAD + 2 * prefix.len() + size;
        let has_room = self.weight + weight <= CAPACITY;
        if has_room {
            self.weight += weight;
            let hidden = self.bindings.insert(prefix.into(), value);
            self.undo.push(Undo { depth, prefix: prefix.into(), hidden, weight });
        }
        has_room
    }

    pub(super) fn get(&self, prefix: &str) -> Option<&T> {
        self.bindings.get(prefix)
    }

    /// Ends the elements at `depth` and deeper.
    #[inline]
    pub(super) fn leave(&mut self, depth: usize) {
        while self.undo.last().is_some_and(|undo| undo.depth >= depth) {
            self.unbind_last();
        }
    }

    #[cold]
    fn unbind_last(&mut self) {
        if let Some(Undo { prefix, hidden, weight, .. }) = self.undo.pop() {
            self.weight -= weight;
            match hidden {
                Some(value) => self.bindings.insert(prefix, value),
                None => self.bindings.remove(&prefix),
            };
        }
    }
}
