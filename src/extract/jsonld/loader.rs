//! Where remote contexts come from, other than schema.org's, which is built in.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

/// Gives the JSON-LD documents that `@context` names by URL.
pub trait ContextLoader: Send + Sync {
    /// The document at `url`, with its `@context` member, or the reason why there is none.
    fn load(&self, url: &str) -> Result<Arc<Value>, String>;

    /// Whether its document at `url` is to be used even though one is built in.
    fn overrides(&self, _url: &str) -> bool {
        false
    }
}

/// Contexts that the user supplied. A final slash in a URL makes no difference.
#[derive(Clone, Debug, Default)]
pub struct LocalContexts(HashMap<String, Arc<Value>>);

impl LocalContexts {
    /// Serves `document` as the one at `url`.
    pub fn insert(&mut self, url: &str, document: Arc<Value>) {
        self.0.insert(url.trim_end_matches('/').to_owned(), document);
    }
}

impl ContextLoader for LocalContexts {
    fn load(&self, url: &str) -> Result<Arc<Value>, String> {
        let document = self.0.get(url.trim_end_matches('/')).cloned();
        document.ok_or_else(|| "it is not built in; supply it with --context URL=FILE".into())
    }

    fn overrides(&self, url: &str) -> bool {
        self.0.contains_key(url.trim_end_matches('/'))
    }
}
