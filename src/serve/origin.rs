//! Keeps the pages of other sites from using a browser to reach the service.

use hyper::header::{HOST, ORIGIN};
use hyper::{Request, StatusCode, Version};
use url::{Host, Url};

use super::failure::Failure;
use crate::web::HostPattern;

/// Refuses a request that was addressed to a foreign name, as after DNS rebinding, or sent by a foreign page.
///
/// A server that is open to the network may go by any name, unless it was given `names`.
pub(super) fn check<B>(request: &Request<B>, is_on_loopback: bool, names: &[HostPattern]) -> Result<(), Failure> {
    let headers = request.headers();
    let hosts: Vec<_> = headers.get_all(HOST).iter().map(|host| host.to_str().unwrap_or_default()).collect();
    if hosts.len() > 1 || (hosts.is_empty() && request.version() != Version::HTTP_10) {
        return Err(Failure::bad_request("a request needs one Host field"));
    }
    if !is_on_loopback && names.is_empty() {
        return Ok(());
    }
    let is_ours = |url: &str| {
        Url::parse(url).is_ok_and(|url| {
            let is_bare = url.username().is_empty() && url.path() == "/";
            is_bare && (is_loopback(&url) || names.iter().any(|name| name.matches(&url)))
        })
    };
    let refuse = |message| Err(Failure::new(StatusCode::FORBIDDEN, message));
    let target = request.uri().authority().map(|authority| authority.as_str());
    if !hosts.into_iter().chain(target).all(|host| is_ours(&format!("http://{host}"))) {
        return refuse("refused: this server does not go by the name in Host; --server-name adds names");
    }
    let has = |name, value| headers.get(name).is_some_and(|field| field == value);
    // A link to the service is the user's own doing, but an image or a frame is not.
    let is_embedded = has("sec-fetch-site", "cross-site") && !has("sec-fetch-dest", "document");
    if is_embedded || !headers.get_all(ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(is_ours)) {
        return refuse("refused: the request comes from a page of another site");
    }
    Ok(())
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        Some(Host::Domain(name)) => matches!(name, "localhost" | "localhost."),
        None => false,
    }
}
