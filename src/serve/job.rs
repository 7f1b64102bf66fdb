//! Runs a request's work on a thread, under the limits, and makes a response of its output.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use hyper::body::Bytes;
use hyper::header::{CONTENT_TYPE, HeaderValue, TRAILER};
use hyper::{Response, StatusCode};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::crew::Crew;
use super::failure::Failure;
use super::gate::{Gate, Span};
use super::pipe::{Outcome, Output, Pipe, Reader, TICK, Writer};
use super::upload::Uploads;
use super::{Service, summary};
use crate::spill;
use crate::web::{self, Fetcher, Policy};

/// Less output than this may be only a header, which is not worth the chance of a true status.
const LEAST_START: usize = 4 << 10;

/// What all requests share.
pub(super) struct Shared {
    pub service: Service,
    /// For the URLs that requests name.
    pub fetcher: Fetcher,
    /// For the default data set, and nothing else.
    pub trusting_fetcher: Fetcher,
    pub uploads: Uploads,
    gate: Arc<Gate>,
    crew: Arc<Crew>,
}

impl Shared {
    pub fn new(service: Service) -> Self {
        let fetcher = |policy| Fetcher::new(web::Options { policy, ..service.fetching.clone() });
        Self {
            fetcher: fetcher(Policy::Service),
            trusting_fetcher: fetcher(Policy::User),
            uploads: Uploads::new(&service.limits),
            gate: Gate::new(&service.limits).into(),
            crew: Crew::new().into(),
            service,
        }
    }

    /// Starts `work` when there is room for it. It must set the pipe's media type before it writes.
    pub async fn run(
        &self,
        span: Span,
        work: impl FnOnce(&mut Writer) -> Outcome + Send + 'static,
    ) -> Result<Response<Output>, Failure> {
        let place = self.gate.enter(span).await?;
        let (pipe, crew, time) = (Arc::new(Pipe::default()), self.crew.clone(), self.service.limits.time);
        let mut writer = Writer { pipe: pipe.clone(), gate: self.gate.clone() };
        let quota = self.service.limits.spill as u64;
        let task = move || {
            let outcome = catch_unwind(AssertUnwindSafe(|| spill::with_quota(quota, || work(&mut writer))))
                .unwrap_or_else(|_| {
                    Err(Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "a bug in Soupline; please report it"))
                });
            drop(place);
            writer.pipe.close(outcome);
        };
        // A task of its own, because a connection that cannot write does not look at its body.
        let (watched, deadline) = (pipe.clone(), sleep(time));
        let watch = tokio::spawn(async move {
            match span {
                Span::Brief => crew.start(Box::new(task)).await,
                Span::Bounded | Span::Open => drop(spawn_blocking(task)),
            }
            deadline.await;
            let message = format!("request-time-limit: the work was stopped after {} s", time.as_secs_f64());
            watched.close(Err(Failure::unavailable(message)));
        });
        let reader = Reader { pipe, watch: watch.abort_handle() };
        respond(reader).await
    }
}

/// Waits until the work has ended or has output that should not wait.
async fn respond(reader: Reader) -> Result<Response<Output>, Failure> {
    while timeout(TICK, poll_fn(|context| reader.poll_ready(context))).await.is_err() {
        if reader.pipe.state().bytes.len() >= LEAST_START {
            break;
        }
    }
    let mut state = reader.pipe.state();
    let media_type = HeaderValue::try_from(std::mem::take(&mut state.media_type));
    let (mut headers, body) = match state.outcome.take() {
        Some(outcome) => (outcome?, Output::Whole(Bytes::from(std::mem::take(&mut state.bytes)))),
        None => {
            drop(state);
            ([(TRAILER, summary::FIELDS)].into_iter().collect(), reader.into_body())
        }
    };
    headers.extend(media_type.map(|value| (CONTENT_TYPE, value)));
    let mut response = Response::new(body);
    *response.headers_mut() = headers;
    Ok(response)
}
