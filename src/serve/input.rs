//! The two things that a request can have read: its own body, and a URL on the web.

use std::io::{self, Read};
use std::sync::Arc;

use hyper::header::{CONTENT_ENCODING, CONTENT_TYPE};
use hyper::{HeaderMap, StatusCode};
use url::Url;

use super::failure::Failure;
use super::gate::Span;
use super::pipe::Pipe;
use super::upload::Upload;
use crate::input::{Content, InputFormat, MediaType, Source, Sources, SplitOptions, Stream};
use crate::report::Report;
use crate::web::{self, Accept, Fetcher, Policy};

/// What a request has a tool read.
pub(super) enum Input {
    /// A body, which stands for standard input, and its `Content-Type`.
    Posted(Upload, MediaType),
    Url(Url),
}

impl Input {
    /// Refuses all but `http` and `https`.
    pub fn url(text: &str) -> Result<Self, Failure> {
        let url = Url::parse(text).map_err(|error| {
            Failure::bad_request(format_args!("{text:.200}: {error}; expected a URL such as http://example.org/page"))
        })?;
        if !web::is_web_url(&url) {
            let message = format_args!("{text:.200}: refused: only http and https URLs are read");
            return Err(Failure::new(StatusCode::FORBIDDEN, message));
        }
        Ok(Self::Url(url))
    }

    /// How long it can take to read.
    pub fn span(&self) -> Span {
        match self {
            // Any other small body might unpack to a large one.
            Self::Posted(Upload::Memory { bytes, .. }, _)
                if matches!(Content::of(bytes), Content::Markup | Content::Xml) =>
            {
                Span::Brief
            }
            Self::Posted(..) => Span::Bounded,
            Self::Url(_) => Span::Open,
        }
    }

    /// Like [`Self::open`], for the last time, so that an ordinary page need not be copied.
    pub fn open_last(
        &mut self,
        accept: Accept,
        fetcher: &Fetcher,
        pipe: &Arc<Pipe>,
        report: &mut Report,
    ) -> Result<(Source, Stream), Failure> {
        match (self.span(), self) {
            (Span::Brief, Self::Posted(Upload::Memory { bytes, .. }, _)) => {
                Ok((standard_input(report), Stream::of_bytes(std::mem::take(bytes).into())))
            }
            (_, other) => other.open(accept, fetcher, pipe, report),
        }
    }

    /// Opens it. Reading fails once `pipe` is closed.
    pub fn open(
        &self,
        accept: Accept,
        fetcher: &Fetcher,
        pipe: &Arc<Pipe>,
        report: &mut Report,
    ) -> Result<(Source, Stream), Failure> {
        match self {
            Self::Posted(upload, _) => {
                let stream = Stream::decompressed_for(Policy::Service, upload.open()?)
                    .map_err(|error| Failure::new(StatusCode::UNPROCESSABLE_ENTITY, error))?;
                Ok((standard_input(report), stoppable(stream, pipe)))
            }
            Self::Url(url) => {
                let source = Sources::with_fetcher(&[url.as_str().into()], fetcher).accepting(accept).next(report);
                let source = source.ok_or_else(|| Failure::bad_request("not a URL that can be fetched"))?;
                let stream = source.open(report.meter()).map_err(|error| Failure::of_fetch(&source.name, error))?;
                Ok((source, stoppable(stream, pipe)))
            }
        }
    }

    /// Fills in what the flags left open with what `Content-Type` says of a body that opens as `stream` does.
    pub fn complete(&self, split: &mut SplitOptions, stream: &mut Stream) {
        let Self::Posted(_, media_type) = self else { return };
        // Clients label all that they send alike, and these kinds say for themselves how to read them.
        if matches!(Content::of_stream(stream), Content::Warc | Content::Arc | Content::Pyx | Content::Binary(_)) {
            return;
        }
        split.encoding = split.encoding.or(media_type.charset);
        split.format = split.format.or(match &*media_type.essence {
            "text/html" => Some(InputFormat::Html),
            "application/xhtml+xml" | "application/xml" | "text/xml" | "image/svg+xml" => Some(InputFormat::Xml),
            _ => None,
        });
    }
}

/// The `Content-Type` of a body that a tool can read.
pub(super) fn media_type(headers: &HeaderMap) -> Result<MediaType, Failure> {
    let is_undone = |coding: &str| ["identity", "gzip", "x-gzip", "zstd"].contains(&&*coding.to_ascii_lowercase());
    if !headers.get_all(CONTENT_ENCODING).iter().all(|coding| coding.to_str().is_ok_and(is_undone)) {
        return Err(Failure::unsupported_type("a body may be compressed with gzip or zstd only"));
    }
    let media_type = headers.get(CONTENT_TYPE).map(|value| MediaType::parse(value.as_bytes())).unwrap_or_default();
    if media_type.essence.starts_with("multipart/") {
        return Err(Failure::unsupported_type("send the input as the whole body, as curl --data-binary @FILE does"));
    }
    Ok(media_type)
}

fn standard_input(report: &mut Report) -> Source {
    let source = Source::standard_input();
    report.set_source(&source.name);
    source
}

fn stoppable(stream: Stream, pipe: &Arc<Pipe>) -> Stream {
    Stream::plain(Stoppable { stream, pipe: pipe.clone() })
}

struct Stoppable {
    stream: Stream,
    pipe: Arc<Pipe>,
}

impl Read for Stoppable {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.pipe.check()?;
        self.stream.read(out)
    }
}
