//! Smushing: finds the resources that are one thing, and the name that each should go by.
//!
//! Terms are numbered in byte order, so the lowest of a class is its least IRI if it has one,
//! whatever the order of the input. Every step streams from one sorter to the next.

use std::io;

use xxhash_rust::xxh3::xxh3_128;

use super::identity::Identities;
use super::printer::{Layout, read_record};
use super::rename::Renames;
use super::workers;
use crate::rdf::vocabulary::OWL_SAME_AS;
use crate::rdf::{NextReader, Term, canonical};
use crate::report::{Class, Kind, Position, Report};
use crate::spill::{Duplicates, Sorted, Sorter};

/// A value that many unrelated things have.
static JUNK_IDENTIFIER: Kind = Kind::new(Class::Skip, "junk-identifier");

const FOAF: &str = "http://xmlns.com/foaf/0.1/";
const FOAF_PROPERTIES: [&str; 12] = [
    "aimChatID",
    "homepage",
    "icqChatID",
    "isPrimaryTopicOf",
    "jabberID",
    "logo",
    "mbox",
    "mbox_sha1sum",
    "msnChatID",
    "openid",
    "weblog",
    "yahooChatID",
];

/// What programs write for a field that was left empty.
const JUNK: [&str; 18] = [
    "",
    "-",
    "n/a",
    "none",
    "null",
    "undefined",
    "unknown",
    "about:blank",
    "http://",
    "http:///",
    "https://",
    "https:///",
    "mailto:",
    "mailto:@",
    // The SHA-1 of `mailto:` and of nothing, each without and with a line feed.
    "08445a31a78661b5c746feff39a9db6e4e2cc5cf",
    "188e5cb1f2a44a83e669436a72382e6034d90463",
    "da39a3ee5e6b4b0d3255bfef95601890afd80709",
    "adc83b19e793491b1c6ea0fd8b46cd9f32e592fc",
];

/// A literal that is longer than this is compared by its hash.
const LONG_VALUE: usize = 1024;
/// Stands for `owl:sameAs` among the numbers of properties.
const SAME_AS: u64 = u64::MAX;
const NUMBER: usize = size_of::<u64>();

/// What makes two resources the same thing.
#[derive(Clone, Debug, Default)]
pub struct Smush {
    /// The IRIs of inverse-functional properties: things that share a value of one are the same.
    pub properties: Vec<String>,
    /// Whether `owl:sameAs` is followed.
    pub same_as: bool,
}

impl Smush {
    /// The properties that FOAF declares inverse-functional.
    pub fn foaf_properties() -> impl Iterator<Item = String> {
        FOAF_PROPERTIES.iter().map(|name| format!("{FOAF}{name}"))
    }

    /// The smushed records of all inputs, in order.
    pub(super) fn run(
        &self,
        inputs: NextReader<'_>,
        layout: Layout,
        memory: usize,
        jobs: usize,
        report: &mut Report,
    ) -> io::Result<Sorted> {
        // The lines take three eighths throughout, and no more than five other eighths are in use at once.
        let eighth = memory / 8;
        let line_layout = if layout == Layout::Triples { layout } else { Layout::Quads };
        let mut lines = workers::sort(inputs, line_layout, 3 * eighth, jobs, report)?.merge()?;
        report.origin = Default::default();
        let (mut mentions, claims) = self.mentions(&mut lines, eighth, report)?;
        let mut identities = identify(&mut mentions, claims, eighth, 3 * eighth)?;
        let classes = classes(mentions, &mut identities, eighth)?;
        drop(identities);
        lines.rewind();
        rename(classes, layout, 4 * eighth, report)?.apply(lines)
    }

    /// Each subject and value of a claim, as the term, a zero, the claim's number, and what the term is to it:
    /// the property's number for a value, nothing for a subject. Also counts the claims.
    fn mentions(&self, lines: &mut Sorted, memory: usize, report: &mut Report) -> io::Result<(Sorted, u64)> {
        let (mut mentions, mut claims) = (Sorter::new(memory, Duplicates::Keep), 0_u64);
        while let Some(record) = lines.next()? {
            let mut terms = record.splitn(3, |&byte| byte == b' ');
            let predicate = terms.nth(1).map(|iri| &iri[1..iri.len() - 1]).unwrap_or_default();
            let property = match self.properties.iter().position(|iri| iri.as_bytes() == predicate) {
                Some(index) => index as u64,
                None if self.same_as && predicate == OWL_SAME_AS.as_bytes() => SAME_AS,
                None => continue,
            };
            let line = read_record(record)?;
            let (mut value, hash) = (line.object(), &mut String::new());
            if property == SAME_AS && value.starts_with('"') {
                continue;
            }
            if value.starts_with('"') && value.len() > LONG_VALUE {
                *hash = format!("#{:x}", xxh3_128(value.as_bytes()));
                value = hash;
            } else if is_junk(value) {
                report.note(&JUNK_IDENTIFIER, Position::Unknown, format_args!("joins nobody: {}", line.triple()));
                continue;
            }
            mentions.push_parts(&[line.subject().as_bytes(), b"\0", &claims.to_be_bytes()])?;
            mentions.push_parts(&[value.as_bytes(), b"\0", &claims.to_be_bytes(), &property.to_be_bytes()])?;
            claims += 1;
        }
        Ok((mentions.finish()?, claims))
    }
}

fn is_junk(value: &str) -> bool {
    let mut scratch = String::new();
    let text = match canonical::parse_term(value, &mut scratch) {
        Term::Blank(_) => return false,
        Term::Iri(text) => text,
        Term::Literal(literal) => literal.value.trim(),
    };
    JUNK.iter().any(|junk| junk.eq_ignore_ascii_case(text))
}

/// Gives each mention to `take`, as the number of its term, the term if this is its first mention, and the rest.
fn number_terms(
    mentions: &mut Sorted,
    mut take: impl FnMut(u64, Option<&[u8]>, &[u8]) -> io::Result<()>,
) -> io::Result<u64> {
    let (mut previous, mut count) = (Vec::new(), 0);
    mentions.rewind();
    while let Some(record) = mentions.next()? {
        let (term, rest) = record.split_at(memchr::memchr(0, record).unwrap_or_default());
        let is_new = term != previous;
        if is_new {
            term.clone_into(&mut previous);
            count += 1;
        }
        take(count - 1, is_new.then_some(term), &rest[1..])?;
    }
    Ok(count)
}

fn number_at(record: &[u8], index: usize) -> u64 {
    u64::from_be_bytes(record[index * NUMBER..].first_chunk().copied().unwrap_or_default())
}

fn identify(mentions: &mut Sorted, claims: u64, sorter_memory: usize, table_memory: usize) -> io::Result<Identities> {
    // Each claim's subject, then its value.
    let mut halves = Sorter::new(sorter_memory, Duplicates::Keep);
    let nodes = number_terms(mentions, |node, _, rest| {
        let (claim, property) = rest.split_at(NUMBER);
        halves.push_parts(&[claim, &(property.len() as u64).to_be_bytes(), &node.to_be_bytes(), property])
    })?;
    let (mut halves, mut identities) = (halves.finish()?, Identities::new(nodes, claims, table_memory));
    while let Some(subject) = halves.next()?.map(|half| number_at(half, 2))
        && let Some(half) = halves.next()?
    {
        match (number_at(half, 2), number_at(half, 3)) {
            (other, SAME_AS) => identities.join(subject, other)?,
            (value, property) => identities.claim(subject, property, value)?,
        }
    }
    Ok(identities)
}

/// Each term that is not alone in its class, after the number of that class.
fn classes(mut mentions: Sorted, identities: &mut Identities, memory: usize) -> io::Result<Sorted> {
    let mut classes = Sorter::new(memory, Duplicates::Keep);
    number_terms(&mut mentions, |node, term, _| {
        let Some(term) = term else { return Ok(()) };
        identities.shared_class(node)?.map_or(Ok(()), |class| classes.push_parts(&[&class.to_be_bytes(), term]))
    })?;
    classes.finish()
}

/// Has all members of a class go by the name of the first.
fn rename(mut classes: Sorted, layout: Layout, memory: usize, report: &mut Report) -> io::Result<Renames> {
    let (mut renames, mut first, mut count) = (Renames::new(layout, memory), Vec::new(), 0);
    while let Some(record) = classes.next()? {
        if first.starts_with(&record[..NUMBER]) {
            renames.add(&record[NUMBER..], &first[NUMBER..])?;
            count += 1;
        } else {
            record.clone_into(&mut first);
        }
    }
    report.count("resources joined to another", count);
    Ok(renames)
}
