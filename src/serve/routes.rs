//! From a request to the endpoint for it, and what every response carries.

use std::sync::Arc;

use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};

use super::failure::Failure;
use super::job::Shared;
use super::pipe::Output;
use super::tool::Parameters;
use super::{filter, origin, page, sparql};

/// A browser that shows a stranger's page runs none of its scripts and loads nothing for it.
const INERT: HeaderValue = HeaderValue::from_static("sandbox; default-src 'none'; frame-ancestors 'none'");

/// Answers one request.
pub(super) async fn answer(shared: &Arc<Shared>, is_on_loopback: bool, request: Request<Incoming>) -> Response<Output> {
    let uri = request.uri().clone();
    let outcome = match origin::check(&request, is_on_loopback, &shared.service.names) {
        Ok(()) => route(shared, uri.path(), request).await,
        Err(failure) => Err(failure),
    };
    let mut response = outcome.unwrap_or_else(|mut failure| {
        if failure.status == StatusCode::INTERNAL_SERVER_ERROR {
            (shared.service.log)(&format!("{}: {failure}", uri.path()));
            // The particulars name and quote the server's files.
            failure.message.truncate(failure.message.find('\n').unwrap_or(usize::MAX));
        }
        explain(&failure)
    });
    let headers = response.headers_mut();
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(INERT);
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}

async fn route(shared: &Arc<Shared>, path: &str, request: Request<Incoming>) -> Result<Response<Output>, Failure> {
    let (service, is_get) = (&shared.service, matches!(*request.method(), Method::GET | Method::HEAD));
    if let Some((media_type, content)) = page::part(path, service) {
        if !is_get {
            return Ok(wrong_method("GET, HEAD"));
        }
        let mut response = whole(media_type, content);
        response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(page::POLICY));
        return Ok(response);
    }
    let tool = service.filters.iter().find(|tool| path.strip_prefix('/') == Some(tool.name()));
    if tool.is_none() && path != sparql::PATH {
        let paths: String = service.filters.iter().map(|tool| format!("/{}, ", tool.name())).collect();
        let message = format_args!("there is nothing here; try /, {paths}or {}", sparql::PATH);
        return Err(Failure::new(StatusCode::NOT_FOUND, message));
    }
    if !is_get && request.method() != Method::POST {
        return Ok(wrong_method("GET, HEAD, POST"));
    }
    let mut parameters = Parameters::default();
    parameters.extend(request.uri().query().unwrap_or_default().as_bytes())?;
    match tool {
        Some(tool) => filter::answer(shared, tool, request, parameters).await,
        None => sparql::answer(shared, request, parameters).await,
    }
}

fn whole(media_type: &'static str, content: Bytes) -> Response<Output> {
    let mut response = Response::new(Output::Whole(content));
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

/// The response that tells of `failure`.
pub(super) fn explain(failure: &Failure) -> Response<Output> {
    // The message quotes input, and may end up on a terminal.
    let message = failure.message.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{FFFD}");
    let mut response = whole("text/plain; charset=utf-8", (message + "\n").into());
    *response.status_mut() = failure.status;
    if failure.status == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("5"));
    }
    response
}

fn wrong_method(allowed: &'static str) -> Response<Output> {
    let mut response = explain(&Failure::new(StatusCode::METHOD_NOT_ALLOWED, format_args!("use {allowed}")));
    response.headers_mut().insert(header::ALLOW, HeaderValue::from_static(allowed));
    response
}
