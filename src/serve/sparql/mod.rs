//! The query operation of the SPARQL 1.1 Protocol.

mod data;
mod negotiate;

use std::io::Write;
use std::sync::Arc;

use hyper::body::Incoming;
use hyper::header::{ACCEPT, HeaderValue, VARY};
use hyper::{HeaderMap, Method, Request, Response, StatusCode};
use oxrdf::NamedNode;

use self::data::Access;
use super::failure::Failure;
use super::gate::Span;
use super::input::{self, Input};
use super::job::Shared;
use super::pipe::{Outcome, Output, Writer};
use super::summary::Summary;
use super::tool::Parameters;
use super::upload::Upload;
use super::{Limits, Reporting};
use crate::query::{Dataset, Options, ParseOptions, Query, ResultFormat};

pub(super) const PATH: &str = "/sparql";

const FORM: &str = "application/x-www-form-urlencoded";
const DIRECT: &str = "application/sparql-query";
const NO_UPDATES: &str = "this service answers queries, and makes no updates";

/// The query tool with its flags set.
pub(crate) struct QuerySettings {
    /// How to parse the query.
    pub parse: ParseOptions,
    /// How to read data. What is read is up to the server.
    pub dataset: Dataset,
    /// How to run the query. Its format, memory and cancellation are up to the server.
    pub options: Box<dyn FnOnce(&Query) -> Options + Send>,
    /// The format, if it is not to be negotiated.
    pub format: Option<ResultFormat>,
    /// Give the plan and not the answer.
    pub explains: bool,
    /// How to report.
    pub reporting: Reporting,
}

/// What the body of a request is.
enum Posted {
    Nothing,
    Form(Upload),
    Query(Upload),
    /// Beyond the protocol: the data for a query in the URL.
    Data(Input),
}

/// Answers a query.
pub(super) async fn answer(
    shared: &Arc<Shared>,
    request: Request<Incoming>,
    mut parameters: Parameters,
) -> Result<Response<Output>, Failure> {
    let accept: Vec<_> = request.headers().get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok()).collect();
    let (accept, query) = (accept.join(","), parameters.take("query")?);
    let posted = receive(shared, request, query.is_some()).await?;
    let own = shared.clone();
    let work = move |writer: &mut Writer| Operation::read(query, parameters, posted, &own)?.run(&accept, &own, writer);
    let mut response = shared.run(Span::Open, work).await?;
    response.headers_mut().insert(VARY, HeaderValue::from_static("accept"));
    Ok(response)
}

async fn receive(shared: &Shared, request: Request<Incoming>, has_query: bool) -> Result<Posted, Failure> {
    if request.method() != Method::POST {
        return Ok(Posted::Nothing);
    }
    let (media_type, limits) = (input::media_type(request.headers())?, shared.service.limits);
    // A form may spell each byte of a query with three.
    let for_query = Limits { body: limits.body.min(3 * Query::SIZE_LIMIT), ..limits };
    let receive = async |limits| shared.uploads.receive(request.into_body(), &limits).await;
    Ok(match &*media_type.essence {
        FORM | DIRECT if media_type.charset.is_some_and(|charset| charset != encoding_rs::UTF_8) => {
            return Err(Failure::unsupported_type("a query must be in UTF-8"));
        }
        FORM => Posted::Form(receive(for_query).await?),
        DIRECT => Posted::Query(receive(for_query).await?),
        "application/sparql-update" => return Err(Failure::unsupported_type(NO_UPDATES)),
        _ if has_query => Posted::Data(Input::Posted(receive(limits).await?, media_type)),
        _ => return Err(Failure::unsupported_type(format_args!("POST a query as {DIRECT} or {FORM}"))),
    })
}

/// What a request asks for.
struct Operation {
    query: Query,
    settings: QuerySettings,
    input: Option<Input>,
    format_names: Vec<String>,
    allows_partial: bool,
}

impl Operation {
    fn read(
        query: Option<String>,
        mut parameters: Parameters,
        posted: Posted,
        shared: &Shared,
    ) -> Result<Self, Failure> {
        let (mut texts, mut inputs) = (Vec::from_iter(query), Vec::new());
        match posted {
            Posted::Nothing => {}
            Posted::Form(form) => parameters.extend(&form.to_vec()?)?,
            Posted::Query(text) => texts.push(decode(&text.to_vec()?)?),
            Posted::Data(input) => inputs.push(input),
        }
        if !parameters.take_all("update").is_empty() {
            return Err(Failure::bad_request(NO_UPDATES));
        }
        texts.extend(parameters.take_all("query"));
        let [text] = &texts[..] else { return Err(Failure::bad_request("give exactly one query, as with ?query=")) };
        inputs.extend(parameters.take("url")?.as_deref().map(Input::url).transpose()?);
        if inputs.len() > 1 {
            return Err(Failure::bad_request("give data in the body or url, not both"));
        }
        let default = graphs(parameters.take_all("default-graph-uri"))?;
        let named = graphs(parameters.take_all("named-graph-uri"))?;
        let format_names = ["format", "output", "results"].map(|name| parameters.take_all(name)).concat();
        if let Some(name) = format_names.iter().find(|name| !negotiate::is_format_name(name)) {
            return Err(Failure::bad_request(format_args!("{name:.80} is not the name of a format")));
        }
        let allows_partial = parameters.take_switch("partial")?.unwrap_or(shared.service.allows_partial);
        let settings = shared.service.sparql.configure(parameters)?;

        let mut query = Query::parse(text, &settings.parse).map_err(Failure::bad_request)?;
        if !(default.is_empty() && named.is_empty()) {
            query.set_graphs(default, named);
        }
        Ok(Self { query, settings, input: inputs.pop(), format_names, allows_partial })
    }

    fn run(self, accept: &str, shared: &Arc<Shared>, writer: &mut Writer) -> Outcome {
        if self.settings.explains {
            writer.pipe.state().media_type = "text/plain; charset=utf-8".into();
            writer.write_all(self.query.explain().as_bytes())?;
            return Ok(HeaderMap::new());
        }
        let format = self.format(accept)?;
        writer.pipe.state().media_type = format!("{}; charset=utf-8", format.media_type());
        let Self { query, settings, input, allows_partial, .. } = self;
        let (memory, cancel) = (shared.service.limits.query_memory, writer.pipe.cancel());
        let options = Options { format, memory, cancel, ..(settings.options)(&query) };
        let access = Access::new(shared.clone(), writer.pipe.clone(), input);
        let mut dataset = settings.dataset;
        access.prepare(&mut dataset, &query)?;

        let mut summary = Summary::new(settings.reporting);
        query.answer(&dataset, &options, writer, &mut summary.report)?;
        if !allows_partial {
            summary.check_losses(|source| access.is_default_data(source))?;
        }
        Ok(summary.fields())
    }

    fn format(&self, accept: &str) -> Result<ResultFormat, Failure> {
        let is_graph = self.query.gives_graph();
        let offers = negotiate::offers(is_graph);
        let named = || self.format_names.iter().find_map(|name| negotiate::by_name(name, is_graph));
        self.settings.format.or_else(named).or_else(|| negotiate::choose(accept, offers)).ok_or_else(|| {
            let types: Vec<_> = offers.iter().map(|format| format.media_type()).collect();
            Failure::new(StatusCode::NOT_ACCEPTABLE, format_args!("this answer comes as {}", types.join(", ")))
        })
    }
}

fn decode(bytes: &[u8]) -> Result<String, Failure> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Failure::bad_request("the query is not in UTF-8")),
    }
}

/// Forms send a field that was left blank too.
fn graphs(iris: Vec<String>) -> Result<Vec<NamedNode>, Failure> {
    let parse = |iri: &String| {
        NamedNode::new(iri).map_err(|error| Failure::bad_request(format_args!("{iri:.200} is not an IRI: {error}")))
    };
    iris.iter().filter(|iri| !iri.is_empty()).map(parse).collect()
}
