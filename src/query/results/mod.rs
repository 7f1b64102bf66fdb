//! From solutions to bytes.

mod format;
mod rows;
mod table;
mod triples;

use std::io::{self, Write};

pub use format::{CsvCells, ResultFormat};

use self::rows::RowWriter;
use self::triples::TripleWriter;
use super::Options;
use super::engine::{Engine, Session};
use super::expression::Value;
use super::flow::Flow;
use super::plan::{Output, Program, Slot};
use crate::report::Report;

pub(super) struct Results<'a> {
    shape: Shape<'a>,
    has_graph_column: bool,
    /// The rows or triples written, or the times that the answer was yes.
    count: u64,
}

enum Shape<'a> {
    Solutions(RowWriter<'a>, &'a [Slot]),
    Boolean(RowWriter<'a>),
    Triples(TripleWriter<'a>),
}

impl<'a> Results<'a> {
    /// Fails if the format cannot hold what the query gives. Nothing is written yet.
    pub(super) fn new(
        program: &'a Program,
        session: &'a Session,
        options: &Options,
        out: &'a mut dyn Write,
        report: Report,
    ) -> io::Result<Self> {
        let refuse = |message: &str| Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        let rows = |mut names: Vec<String>, out| {
            if options.per_graph {
                let mut name = "graph".to_owned();
                while names.contains(&name) {
                    name.push('_');
                }
                names.insert(0, name);
            }
            RowWriter::new(options.format, options.csv_cells, names, out, report)
        };
        let shape = match (&program.output, options.format) {
            (Output::Triples(template), ResultFormat::Rdf(format)) => {
                Shape::Triples(TripleWriter::new(template, format, session, out))
            }
            (Output::Triples(_), _) => {
                return refuse(
                    "CONSTRUCT and DESCRIBE give a graph; the formats for that are nt, nq, ttl, trig, rdfxml and dot",
                );
            }
            (_, ResultFormat::Rdf(_)) => {
                return refuse(
                    "SELECT and ASK give no graph; the formats for them are tsv, csv, json, xml, table and text",
                );
            }
            (Output::Solutions(slots), _) => {
                Shape::Solutions(rows(slots.iter().map(|&slot| program.names[slot].clone()).collect(), out), slots)
            }
            (Output::Boolean, _) => Shape::Boolean(rows(vec!["answer".into()], out)),
        };
        Ok(Self { shape, has_graph_column: options.per_graph, count: 0 })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Writes the answer that `engine` gives for the whole data set, or for one `graph` of it.
    pub(super) fn write(&mut self, engine: &Engine<'_, '_>, graph: &[u8]) -> Flow {
        let (first, count) = (self.has_graph_column.then_some(graph), &mut self.count);
        match &mut self.shape {
            Shape::Solutions(writer, slots) => engine.solve(&mut |row| {
                *count += 1;
                Ok(writer.row(&mut first.into_iter().chain(slots.iter().map(|&slot| row[slot])))?)
            }),
            Shape::Boolean(writer) => {
                let before = *count;
                engine.solve(&mut |_| {
                    *count += 1;
                    Ok(())
                })?;
                if first.is_some() {
                    let mut answer = Vec::new();
                    Value::Boolean(*count > before).push(&mut answer);
                    writer.row(&mut [graph, &answer].into_iter())?;
                }
                Ok(())
            }
            Shape::Triples(writer) => writer.write(engine, graph, count),
        }
    }

    /// Ends the document. One that failed is left open, so that no reader takes it for whole.
    pub(super) fn finish(self, report: &mut Report) -> io::Result<()> {
        report.count("results", self.count);
        match self.shape {
            Shape::Boolean(writer) if !self.has_graph_column => writer.boolean(self.count > 0),
            Shape::Solutions(writer, _) | Shape::Boolean(writer) => writer.finish(report),
            Shape::Triples(writer) => writer.finish(report),
        }
    }
}
