//! The endpoints of the page tools.

use std::io::{self, Write};
use std::sync::Arc;

use hyper::body::{Body, Incoming};
use hyper::{Method, Request, Response};

use super::failure::Failure;
use super::gate::Span;
use super::input::{self, Input};
use super::job::Shared;
use super::pipe::{Outcome, Output, Writer};
use super::summary::Summary;
use super::tool::Parameters;
use super::upload::Upload;
use super::{Reporting, Tool};
use crate::input::{MediaType, Pages, SplitOptions};
use crate::report::Report;
use crate::web::Accept;

type Work = dyn FnOnce(Pages, &mut (dyn Write + Send), &mut Report) -> io::Result<()> + Send;

/// A page tool with its flags set.
pub(crate) struct Conversion {
    /// How to take the input apart.
    pub split: SplitOptions,
    /// How to report.
    pub reporting: Reporting,
    /// The `Content-Type` of the output, or `None` if it is that of the input.
    pub media_type: Option<String>,
    /// Whether it reads any input.
    pub needs_input: bool,
    /// Whether it fetches what pages link to.
    pub fetches: bool,
    /// The library call.
    pub work: Box<Work>,
}

/// Runs `tool` on the body or on `?url=`.
pub(super) async fn answer(
    shared: &Arc<Shared>,
    tool: &Tool<Conversion>,
    request: Request<Incoming>,
    mut parameters: Parameters,
) -> Result<Response<Output>, Failure> {
    let url = parameters.take("url")?;
    let allows_partial = parameters.take_switch("partial")?.unwrap_or(shared.service.allows_partial);
    let conversion = tool.configure(parameters)?;
    let input = match url {
        Some(_) if !request.body().is_end_stream() => {
            return Err(Failure::bad_request("give a body or url, not both; base names the address of a body"));
        }
        Some(url) => Input::url(&url)?,
        None if request.method() == Method::POST => {
            let media_type = input::media_type(request.headers())?;
            let upload = shared.uploads.receive(request.into_body(), &shared.service.limits).await?;
            Input::Posted(upload, media_type)
        }
        None if conversion.needs_input => return Err(Failure::bad_request("POST a page, or name one with ?url=")),
        None => Input::Posted(Upload::empty(), MediaType::default()),
    };
    let (own, span) = (shared.clone(), if conversion.fetches { Span::Open } else { input.span() });
    shared.run(span, move |writer| conversion.run(input, allows_partial, &own, writer)).await
}

impl Conversion {
    fn run(mut self, mut input: Input, allows_partial: bool, shared: &Shared, writer: &mut Writer) -> Outcome {
        let mut summary = Summary::new(self.reporting);
        let (source, mut stream) = input.open_last(Accept::Page, &shared.fetcher, &writer.pipe, &mut summary.report)?;
        input.complete(&mut self.split, &mut stream);
        writer.pipe.state().media_type = self.media_type.unwrap_or_else(|| {
            let charset = self.split.encoding.or(source.answer().and_then(|served| served.media_type.charset));
            charset.map_or("text/html".into(), |charset| format!("text/html; charset={}", charset.name()))
        });
        let pages = Pages::of_stream(source, stream, self.split, &mut summary.report);
        let is_refused = pages.is_refused();
        (self.work)(pages, writer, &mut summary.report)?;
        if is_refused || !allows_partial {
            summary.check_losses(|_| false)?;
        }
        Ok(summary.fields())
    }
}
