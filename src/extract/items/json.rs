//! Writes items as JSON Lines, in one shape for all syntaxes.
//!
//! An item is an object with `@id`, `@type` and an array of values for each property.

use std::io::{self, Write};

use super::TypeFilter;
use super::graph::{Graph, Id, Statement};
use crate::extract::rdfa::USES_VOCABULARY;
use crate::extract::{limits, schema};
use crate::rdf::vocabulary::{PREFIXES, RDF_FIRST, RDF_NIL, RDF_REST, RDF_TYPE};
use crate::rdf::{Annotation, Literal, Term};
use crate::report::{Position, Report};

const XSD: &str = "http://www.w3.org/2001/XMLSchema#";
const BUFFER: usize = 64 << 10;

/// These hold an address, which stays a string even when an item goes by the same one.
const ADDRESS_PROPERTIES: [&str; 6] = [
    "http://schema.org/url",
    "http://schema.org/sameAs",
    "http://schema.org/contentUrl",
    "http://ogp.me/ns#url",
    "http://www.w3.org/2006/vcard/ns#url",
    "http://www.w3.org/2002/12/cal/icaltzd#url",
];

/// Writes a line for each item that `filter` wants or, if it keeps all, for each top-level item.
pub(in crate::extract) fn write_items(
    graph: &Graph,
    (filter, goes_on): (&mut TypeFilter, bool),
    (url, syntax): (&str, &str),
    output: &mut dyn Write,
    report: &mut Report,
) -> io::Result<()> {
    let mut roots = if filter.keeps_all() { top_level_items(graph) } else { filter.roots(graph) };
    // That a page uses a vocabulary does not make it an item.
    roots.retain(|&root| graph.statements_about(root).any(|it| graph.value(it.predicate) != USES_VOCABULARY));
    if goes_on && !filter.keeps_all() {
        filter.keep(graph, &roots, goes_on);
    }
    let mut writer = ItemWriter::new(graph, roots, output);
    let mut next = 0;
    while let Some(&root) = writer.roots.get(next) {
        writer.raw("{\"url\":");
        writer.string(url);
        writer.raw(",\"syntax\":");
        writer.string(syntax);
        writer.raw(",\"item\":");
        writer.item(root, 0)?;
        writer.raw("}\n");
        next += 1;
    }
    report.count("items", next as u64);
    if writer.is_cut {
        let message = "items that are nested too deeply or repeated too often were left as references";
        report.note(&limits::ITEM_LIMIT, Position::Unknown, message);
    }
    writer.flush()
}

fn nests(graph: &Graph, statement: &Statement) -> bool {
    graph.is_subject(statement.object) && {
        let predicate = graph.value(statement.predicate);
        predicate != RDF_TYPE && !ADDRESS_PROPERTIES.contains(&predicate)
    }
}

/// The items that no other reaches; of a ring that nothing else reaches, the first.
fn top_level_items(graph: &Graph) -> Vec<Id> {
    let uncovered = |candidates: &mut dyn Iterator<Item = Id>| {
        let mut marks = vec![false; graph.term_count()];
        let is_new = |&id: &Id| {
            let is_new = !marks[id as usize];
            graph.mark_reachable(id, &mut marks, |link| nests(graph, link));
            is_new
        };
        candidates.filter(is_new).collect::<Vec<_>>()
    };
    // The first pass leaves those that no earlier item reaches; the second, no later one.
    let mut roots = uncovered(&mut uncovered(&mut graph.subjects().iter().copied()).into_iter().rev());
    roots.reverse();
    roots
}

#[derive(Clone, Copy, Default)]
struct Visits {
    /// The lines and links that lead to the item, up to 255.
    ways_in: u8,
    is_root: bool,
    is_open: bool,
    was_written: bool,
    /// It starts like a list that does not end like one.
    is_broken_list: bool,
}

struct ItemWriter<'a> {
    graph: &'a Graph,
    roots: Vec<Id>,
    visits: Vec<Visits>,
    /// The bytes left for writing items again.
    allowance: usize,
    is_cut: bool,
    buffer: Vec<u8>,
    output: &'a mut dyn Write,
}

impl<'a> ItemWriter<'a> {
    fn new(graph: &'a Graph, roots: Vec<Id>, output: &'a mut dyn Write) -> Self {
        let mut visits = vec![Visits::default(); graph.term_count()];
        roots
            .iter()
            .for_each(|&root| visits[root as usize] = Visits { ways_in: 1, is_root: true, ..Visits::default() });
        let mut is_shown = vec![false; graph.term_count()];
        roots.iter().for_each(|&root| graph.mark_reachable(root, &mut is_shown, |link| nests(graph, link)));
        for link in graph.statements().iter().filter(|link| is_shown[link.subject as usize] && nests(graph, link)) {
            let ways_in = &mut visits[link.object as usize].ways_in;
            *ways_in = ways_in.saturating_add(1);
        }
        let allowance = limits::allowance(graph.size());
        Self { graph, roots, visits, allowance, is_cut: false, buffer: Vec::new(), output }
    }

    /// Recurses no deeper than [`limits::ITEM_DEPTH`].
    fn item(&mut self, id: Id, depth: usize) -> io::Result<()> {
        let graph = self.graph;
        let visits = self.visits[id as usize];
        self.visits[id as usize] = Visits { is_open: true, was_written: true, ..visits };
        self.raw("{");
        let has_id = visits.ways_in > 1 || matches!(graph.term(id), Term::Iri(_));
        if has_id {
            self.id(id);
        }
        let mut statements: Vec<_> = graph.statements_about(id).enumerate().collect();
        statements.sort_by_key(|(_, statement)| statement.predicate);
        let mut properties: Vec<_> = statements.chunk_by(|a, b| a.1.predicate == b.1.predicate).collect();
        properties.sort_by_key(|values| (graph.value(values[0].1.predicate) != RDF_TYPE, values[0].0));
        for (index, values) in properties.into_iter().enumerate() {
            self.raw(if has_id || index > 0 { "," } else { "" });
            let predicate = graph.value(values[0].1.predicate);
            if predicate == RDF_TYPE {
                self.string("@type")
            } else {
                self.name(predicate)
            }
            self.raw(":[");
            let mut separator = "";
            for &(_, statement) in values {
                // The members of a list take its place.
                for member in self.list(statement.object).as_deref().unwrap_or(&[statement]) {
                    if visits.was_written {
                        let cost = 8 + predicate.len() + graph.value(member.object).len();
                        self.allowance = self.allowance.saturating_sub(cost);
                    }
                    self.raw(std::mem::replace(&mut separator, ","));
                    match graph.term(member.object) {
                        Term::Iri(class) if predicate == RDF_TYPE => self.name(class),
                        _ => self.value(member, depth + 1)?,
                    }
                }
            }
            self.raw("]");
        }
        self.raw("}");
        self.visits[id as usize].is_open = false;
        Ok(())
    }

    /// The `rdf:first` triples of a well-formed list that is used once.
    fn list(&mut self, mut cell: Id) -> Option<Vec<&'a Statement>> {
        let mut members = Vec::new();
        while self.graph.term(cell) != Term::Iri(RDF_NIL) {
            let Some((first, rest)) = self.list_cell(cell) else {
                members.iter().for_each(|first: &&Statement| self.visits[first.subject as usize].is_broken_list = true);
                return None;
            };
            members.push(first);
            cell = rest.object;
        }
        Some(members)
    }

    fn list_cell(&self, cell: Id) -> Option<(&'a Statement, &'a Statement)> {
        let (graph, visits) = (self.graph, self.visits[cell as usize]);
        let mut statements = graph.statements_about(cell);
        let (first, rest) = (statements.next()?, statements.next()?);
        let (first, rest) = if graph.value(first.predicate) == RDF_FIRST { (first, rest) } else { (rest, first) };
        let is_cell = graph.value(first.predicate) == RDF_FIRST && graph.value(rest.predicate) == RDF_REST;
        (is_cell && statements.next().is_none() && visits.ways_in == 1 && !visits.is_broken_list)
            .then_some((first, rest))
    }

    fn value(&mut self, statement: &Statement, depth: usize) -> io::Result<()> {
        if self.buffer.len() > BUFFER {
            self.flush()?;
        }
        let id = statement.object;
        match self.graph.term(id) {
            _ if nests(self.graph, statement) => return self.nested(id, depth),
            Term::Iri(iri) => self.string(iri),
            Term::Blank(_) => self.raw("{}"),
            Term::Literal(Literal { value, .. }) if value.len() > BUFFER => return self.long_string(value),
            Term::Literal(literal) => self.literal(literal),
        }
        Ok(())
    }

    fn nested(&mut self, id: Id, depth: usize) -> io::Result<()> {
        let visits = &mut self.visits[id as usize];
        let is_too_deep = depth >= limits::ITEM_DEPTH;
        let is_too_often = visits.was_written && visits.ways_in > 1 && self.allowance == 0;
        if !visits.is_open {
            if !is_too_deep && !is_too_often {
                return self.item(id, depth);
            }
            self.is_cut = true;
            if is_too_deep && !visits.is_root {
                (visits.is_root, visits.ways_in) = (true, u8::MAX);
                self.roots.push(id);
            }
        }
        self.raw("{");
        self.id(id);
        self.raw("}");
        Ok(())
    }

    fn id(&mut self, id: Id) {
        self.raw("\"@id\":");
        match self.graph.term(id) {
            Term::Blank(label) => self.string(&format!("_:{label}")),
            _ => self.string(self.graph.value(id)),
        }
    }

    fn literal(&mut self, Literal { value, annotation }: Literal<'_>) {
        let datatype = if let Annotation::Datatype(iri) = annotation { iri.strip_prefix(XSD) } else { None };
        let number = match datatype {
            Some("boolean") if matches!(value, "true" | "false") => return self.raw(value),
            Some("integer") => value.parse::<i64>().ok().map(serde_json::Number::from),
            Some("double" | "decimal") => value.parse().ok().and_then(serde_json::Number::from_f64),
            _ => None,
        };
        match number {
            Some(number) => self.raw(&number.to_string()),
            None => self.string(value),
        }
    }

    /// A term of schema.org by its local name, another well-known one with its prefix, any other in full.
    fn name(&mut self, iri: &str) {
        let prefixed = |(prefix, namespace): &(&str, &str)| Some(format!("{prefix}:{}", iri.strip_prefix(namespace)?));
        match iri.strip_prefix(schema::NAMESPACE).filter(|local| !local.contains([':', '@'])) {
            Some(local) => self.string(local),
            None => self.string(PREFIXES.iter().find_map(prefixed).as_deref().unwrap_or(iri)),
        }
    }

    fn string(&mut self, text: &str) {
        serde_json::to_writer(&mut self.buffer, text).expect("a vector takes any string");
    }

    /// Writes past the buffer, since escapes can make a text six times as long.
    fn long_string(&mut self, text: &str) -> io::Result<()> {
        self.flush()?;
        let mut output = io::BufWriter::with_capacity(BUFFER, &mut *self.output);
        serde_json::to_writer(&mut output, text)?;
        output.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
    }

    fn raw(&mut self, json: &str) {
        self.buffer.extend_from_slice(json.as_bytes());
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}
