//! The page at `/`, and its parts.

use hyper::body::Bytes;
use serde_json::json;

use super::{Service, sparql};

/// The page runs its own script and no other, and talks to this server only.
pub(super) const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The media type and content of the part at `path`.
pub(super) fn part(path: &str, service: &Service) -> Option<(&'static str, Bytes)> {
    Some(match path {
        "/" => ("text/html; charset=utf-8", include_str!("index.html").into()),
        "/page.css" => ("text/css; charset=utf-8", include_str!("page.css").into()),
        "/page.js" => ("text/javascript; charset=utf-8", include_str!("page.js").into()),
        "/tools.json" => {
            let filters = service.filters.iter().map(|tool| tool.describe(&format!("/{}", tool.name())));
            let tools: Vec<_> = filters.chain([service.sparql.describe(sparql::PATH)]).collect();
            let has_data = !(service.data.inputs.is_empty() && service.data.named.is_empty());
            ("application/json", json!({ "tools": tools, "hasData": has_data }).to_string().into())
        }
        _ => return None,
    })
}
