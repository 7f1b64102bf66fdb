//! What URLs came to, so that many pages and threads cause one request.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use crate::sync::lock;

const MEMORY: usize = 32 << 20;
const ENTRY_SIZE: usize = 256;

pub(crate) struct Memo<V>(Mutex<Entries<V>>);

struct Entries<V> {
    values: HashMap<String, Arc<OnceLock<V>>>,
    size: usize,
    memory: usize,
}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self::new(MEMORY)
    }
}

impl<V> Memo<V> {
    /// When the values take more than `memory`, all are forgotten.
    pub fn new(memory: usize) -> Self {
        Self(Mutex::new(Entries { values: HashMap::new(), size: 0, memory }))
    }
}

impl<V: Clone> Memo<V> {
    /// The value for `key`. `make` gives it with its size in bytes, and must not use this memo.
    pub fn get(&self, key: &str, make: impl FnOnce() -> (V, usize)) -> V {
        let entries = || lock(&self.0);
        let slot = entries().values.entry(key.to_owned()).or_default().clone();
        let make = || {
            let (value, size) = make();
            let mut entries = entries();
            entries.size += size + key.len() + ENTRY_SIZE;
            if entries.size > entries.memory {
                entries.values.retain(|other, _| other == key);
                entries.size = size;
            }
            value
        };
        slot.get_or_init(make).clone()
    }
}
