//! The graph that CONSTRUCT or DESCRIBE gives, each triple once.

use std::io::{self, Write};

use crate::query::engine::{Engine, Session};
use crate::query::expression::text_of;
use crate::query::flow::Flow;
use crate::query::plan::Piece;
use crate::query::store::Distinct;
use crate::query::store::record::{Fields, push_field};
use crate::rdf::{Format, Writer};
use crate::report::Report;

pub(super) struct TripleWriter<'a> {
    template: &'a [[Piece; 3]],
    session: &'a Session,
    writer: Writer<&'a mut dyn Write>,
}

impl<'a> TripleWriter<'a> {
    pub(super) fn new(
        template: &'a [[Piece; 3]],
        format: Format,
        session: &'a Session,
        out: &'a mut dyn Write,
    ) -> Self {
        Self { template, session, writer: Writer::document(format, out) }
    }

    pub(super) fn write(&mut self, engine: &Engine<'_, '_>, graph: &[u8], count: &mut u64) -> Flow {
        let Self { template, session, writer } = self;
        let graph = Some(text_of(graph)).filter(|graph| !graph.is_empty());
        let mut write = |record: &[u8]| {
            let mut terms = Fields(record).map(text_of);
            let [subject, predicate, object] = [(); 3].map(|()| terms.next().unwrap_or_default());
            *count += 1;
            writer.terms(subject, predicate, object, graph)?;
            // The input may stall at any time, and what is made must not wait here.
            writer.drain()
        };
        let (mut distinct, mut record, mut fresh) = (Distinct::new(&session.budget), Vec::new(), Vec::new());
        engine.solve(&mut |row| {
            fresh.clear();
            for triple in template.iter() {
                record.clear();
                let mut openings = [None; 3];
                for (piece, opening) in triple.iter().zip(&mut openings) {
                    let term = match piece {
                        Piece::Operand(operand) => operand.of(row),
                        Piece::Fresh(number) => {
                            fresh
                                .resize_with(fresh.len().max(number + 1), || format!("_:{}", session.blank_node(None)));
                            fresh[*number].as_bytes()
                        }
                    };
                    *opening = term.first().copied();
                    push_field(&mut record, term);
                }
                // The standard leaves out what is not a triple of RDF.
                if let [Some(b'<' | b'_'), Some(b'<'), Some(_)] = openings
                    && distinct.admit(session.prints.of(&record), &record)?
                {
                    write(&record)?;
                }
            }
            Ok(())
        })?;
        distinct.finish(&mut |record| session.tick().and_then(|()| Ok(write(record)?)))
    }

    pub(super) fn finish(self, report: &mut Report) -> io::Result<()> {
        self.writer.finish(report).map(drop)
    }
}
