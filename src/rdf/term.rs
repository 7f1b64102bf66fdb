//! Borrowed terms and the sink: the seam between whatever finds triples and whatever uses them.

use std::io;

/// An RDF term. Whoever makes one vouches that it is valid; sinks do not check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term<'a> {
    /// An absolute IRI.
    Iri(&'a str),
    /// A blank node's label, without `_:`.
    Blank(&'a str),
    /// A literal.
    Literal(Literal<'a>),
}

impl<'a> Term<'a> {
    /// A plain string.
    pub fn string(value: &'a str) -> Self {
        Self::Literal(Literal { value, annotation: Annotation::None })
    }

    /// A literal of the given datatype.
    pub fn typed(value: &'a str, datatype: &'a str) -> Self {
        Self::Literal(Literal { value, annotation: Annotation::Datatype(datatype) })
    }
}

/// A lexical form, unescaped, with its language or datatype.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Literal<'a> {
    /// The lexical form.
    pub value: &'a str,
    /// Its language or datatype.
    pub annotation: Annotation<'a>,
}

/// What follows a literal's lexical form. Writers drop `xsd:string` and put tags in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Annotation<'a> {
    /// A plain string.
    None,
    /// A well-formed language tag.
    Language(&'a str),
    /// A datatype IRI.
    Datatype(&'a str),
}

/// A triple and the graph that it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Quad<'a> {
    /// An IRI or a blank node.
    pub subject: Term<'a>,
    /// An IRI.
    pub predicate: &'a str,
    /// Any term.
    pub object: Term<'a>,
    /// An IRI or a blank node; `None` is the default graph.
    pub graph: Option<Term<'a>>,
}

/// Takes quads, one at a time.
pub trait Sink {
    /// Takes a quad. An error stops the producer.
    fn quad(&mut self, quad: &Quad<'_>) -> io::Result<()>;

    /// Passes on all that is buffered. Producers call this after each window of a page,
    /// so that output of different workers can be joined at those points.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A blank-node label that means the same node in every file: `sl` and 32 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GlobalLabel([u8; 34]);

impl GlobalLabel {
    /// The label for a hash of all that identifies the node.
    pub fn new(hash: u128) -> Self {
        let mut label = [b's'; 34];
        label[1] = b'l';
        for (digits, byte) in label[2..].chunks_exact_mut(2).zip(hash.to_be_bytes()) {
            digits.copy_from_slice(&[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
        }
        Self(label)
    }

    /// Whether `label`, without `_:`, has the shape of a global label.
    pub fn matches(label: &[u8]) -> bool {
        label.len() == 34
            && label.starts_with(b"sl")
            && label[2..].iter().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
    }

    /// The label as a term.
    pub fn term(&self) -> Term<'_> {
        Term::Blank(str::from_utf8(&self.0).expect("labels are ASCII"))
    }
}
