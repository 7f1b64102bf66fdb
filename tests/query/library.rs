//! What a service needs: data of its own, no local files, and a deadline.

use std::io::{self, Cursor};
use std::sync::Arc;
use std::time::{Duration, Instant};

use soupline::input::{Source, Sources, Stream};
use soupline::query::{Cancel, Dataset, Inputs, Location, Opener, Options, ParseOptions, Query};
use soupline::report::Report;

/// Gives one text for the arguments, and refuses every graph.
pub struct Given(pub String);

struct One(Option<String>);

impl Opener for Given {
    fn open(&self, location: Location<'_>) -> io::Result<Option<Box<dyn Inputs>>> {
        match location {
            Location::Arguments(_) => Ok(Some(Box::new(One(Some(self.0.clone()))))),
            Location::Graph(_) => Err(io::ErrorKind::PermissionDenied.into()),
        }
    }
}

impl Inputs for One {
    fn are_several(&self) -> bool {
        false
    }

    fn open_next(&mut self, report: &mut Report) -> Option<(Source, Stream)> {
        Some((Sources::new(&[]).next(report)?, Stream::plain(Cursor::new(self.0.take()?))))
    }
}

pub fn dataset_of(opener: Arc<dyn Opener>) -> Dataset {
    Dataset { opener, ..Dataset::new(vec!["-".into()]) }
}

fn failure(query: &str, options: &Options) -> io::ErrorKind {
    let data = (0..200).map(|n| format!("<http://e/{n}> <http://e/p> <http://e/o> .\n")).collect();
    let query = Query::parse(query, &ParseOptions::default()).unwrap();
    query
        .answer(&dataset_of(Arc::new(Given(data))), options, &mut io::sink(), &mut Report::default())
        .unwrap_err()
        .kind()
}

#[test]
fn the_opener_can_refuse_what_a_query_names() {
    assert_eq!(failure("ASK FROM <file:///data.nt> {}", &Options::default()), io::ErrorKind::PermissionDenied);
}

#[test]
fn an_endless_query_stops_at_its_deadline() {
    let endless = "?a ?p ?o . ?b ?p ?o . ?c ?p ?o . ?d ?p ?o . ?e ?p ?o . ?f ?p ?o FILTER(CONCAT(STR(?a), STR(?b), STR(?c), STR(?d), STR(?e), STR(?f)) < 'a')";
    for query in [format!("SELECT * {{ {endless} }}"), format!("ASK {{ FILTER NOT EXISTS {{ {endless} }} }}")] {
        let options = Options { cancel: Cancel::at(Instant::now() + Duration::from_millis(100)), ..Options::default() };
        assert_eq!(failure(&query, &options), io::ErrorKind::TimedOut);
    }
}
