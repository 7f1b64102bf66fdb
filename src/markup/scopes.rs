//! The namespace prefixes in scope.

use hashbrown::HashMap;

use crate::report::{Class, Kind, Locate, Report};
use crate::tree::limits;

/// The bytes of bindings that are remembered at one time.
const CAPACITY: usize = 4 << 20;
const OVERHEAD: usize = 128;
/// Long enough for the namespace that an undeclared prefix gets, whatever the prefix.
const LONGEST_URI: usize = 8 * limits::NAME;

static NAMESPACE_LIMIT: Kind = Kind::new(Class::Limit, "namespace-limit");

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
    /// Binds `prefix` to `value`, which stands for `uri`, in the element at `depth`. Returns whether there was room.
    pub(super) fn bind(
        &mut self,
        depth: usize,
        prefix: &str,
        uri: &str,
        value: T,
        at: impl Locate,
        report: &mut Report,
    ) -> bool {
        let weight = OVERHEAD + 2 * prefix.len() + uri.len();
        if uri.len() > LONGEST_URI || self.weight + weight > CAPACITY {
            report.note(
                &NAMESPACE_LIMIT,
                at,
                format_args!("there is no room for the namespace of the prefix {prefix}"),
            );
            return false;
        }
        self.weight += weight;
        let hidden = self.bindings.insert(prefix.into(), value);
        self.undo.push(Undo { depth, prefix: prefix.into(), hidden, weight });
        true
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
