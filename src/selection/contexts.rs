//! JSON-LD contexts from the web.

use std::sync::Arc;

use serde_json::Value;
use url::Url;

use crate::extract::jsonld::{ContextLoader, LocalContexts};
use crate::input::{Document, Served};
use crate::iri;
use crate::web::{Accept, Fetcher, Memo, Request, public_form};

/// The longest context, in bytes.
const CONTEXT_LIMIT: usize = 2 << 20;
/// About how much larger JSON is in memory than as text.
const PARSED_FACTOR: usize = 8;

/// Fetches each context that the user did not supply, once.
pub struct FetchedContexts {
    local: LocalContexts,
    fetcher: Fetcher,
    fetched: Memo<Result<Arc<Value>, String>>,
}

impl FetchedContexts {
    /// A loader that looks in `local` first.
    pub fn new(local: LocalContexts, fetcher: Fetcher) -> Self {
        Self { local, fetcher, fetched: Memo::default() }
    }

    fn fetch(&self, url: &str) -> Result<(Value, usize), String> {
        let get = |url: Url| {
            let request = Request::linked(public_form(&url), Accept::JsonLd);
            Document::fetch(&self.fetcher, request).map_err(|error| error.to_string())
        };
        let mut document = get(Url::parse(url).map_err(|error| error.to_string())?)?;
        if let Some(alternate) = alternate(&document.served) {
            document = get(alternate)?;
        }
        if document.bytes.len() > CONTEXT_LIMIT {
            return Err(format!("context-size-limit: it is longer than {} MiB", CONTEXT_LIMIT >> 20));
        }
        let text = encoding_rs::UTF_8.decode(&document.bytes).0;
        let mut json = serde_json::from_str(&text).map_err(|error| format!("it is not JSON: {error}"))?;
        resolve_references(&mut json, false, &document.served.url);
        Ok((json, PARSED_FACTOR * document.bytes.len()))
    }
}

impl ContextLoader for FetchedContexts {
    fn load(&self, url: &str) -> Result<Arc<Value>, String> {
        self.local.load(url).or_else(|_| {
            self.fetched
                .get(url, || self.fetch(url).map_or_else(|why| (Err(why), 0), |(json, size)| (Ok(json.into()), size)))
        })
    }

    fn overrides(&self, url: &str) -> bool {
        self.local.overrides(url)
    }
}

/// Makes the references to further contexts absolute, since only we know where redirects have led.
/// The JSON parser has limited the depth.
fn resolve_references(value: &mut Value, is_reference: bool, base: &Url) {
    match value {
        Value::String(reference) if is_reference && !iri::has_scheme(reference) => {
            if let Ok(url) = base.join(reference) {
                *reference = url.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| resolve_references(item, is_reference, base)),
        Value::Object(entries) => entries
            .iter_mut()
            .for_each(|(key, value)| resolve_references(value, key == "@context" || key == "@import", base)),
        _ => {}
    }
}

/// Where a document that is not JSON says that its JSON-LD is (JSON-LD 1.1, section 6.2).
fn alternate(served: &Served) -> Option<Url> {
    let is_alternate = |parameters: &str| {
        let parameters = parameters.to_ascii_lowercase();
        parameters.contains("alternate") && parameters.contains("application/ld+json")
    };
    let mut links = served.link.split('<').filter_map(|link| link.split_once('>'));
    let (target, _) = links.find(|(_, parameters)| is_alternate(parameters))?;
    served.url.join(target).ok().filter(|_| !served.media_type.essence.ends_with("json"))
}
