//! What a format's table is made of. The tables themselves are in [`super::tables`].

/// How a property's value is read: the prefix of its microformats2 class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// `p-`
    Plain,
    /// `u-`
    Url,
    /// `dt-`
    Date,
    /// `e-`
    Embedded,
    /// The name of an item that states none.
    ImpliedName,
}

/// Which reading of a page is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Exactly what the microformats2 parsing specification finds.
    Canonical,
    /// That, with the classic formats and fields that it left behind, and without CSS utility classes.
    Rdf,
}

/// How a property becomes triples.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// A link to a nested item; else an IRI for a `u-` property, and a literal for any other.
    Natural,
    /// A literal.
    Text,
    /// A literal on one line.
    Words,
    /// A literal for each part between commas.
    List,
    /// A literal, with the compact form `yyyyMMddTHHmmZ` spelled out.
    Date,
    /// An IRI.
    Iri,
    /// A `mailto:` IRI.
    Email,
    /// A `tel:` IRI, with the predicate chosen by its `type` children.
    Telephone,
    /// This IRI, whatever the element holds. The class also counts on the root element.
    Constant(&'static str),
    /// A literal of a node that several fields share.
    Grouped(&'static Group),
    /// A node for the element, described by what is found below it.
    Part(&'static Part),
    /// A link to the card on or in the element, or to a node that bears its text as a name.
    Card,
    /// A link to a location, which may be written as `latitude;longitude`.
    Location,
    /// A link from the element's node back to the review.
    Reviewed,
}

/// A node that has no element: the fields of an item that belong together.
pub(super) struct Group {
    /// Tells its label from those of the item's other nodes.
    pub(super) number: u64,
    pub(super) link: &'static str,
    pub(super) class: &'static str,
}

/// A node for one property element.
pub(super) struct Part {
    pub(super) class: Option<&'static str>,
    /// The predicate for the element's own value, unless a field gives that predicate.
    pub(super) own: Option<(&'static str, Own)>,
    pub(super) fields: &'static [Field],
    pub(super) includes: &'static [Inclusion],
}

/// Which value of its element a part takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Own {
    /// The property's value.
    Value,
    /// The value without the value-class pattern.
    Whole,
    /// The value, or the target of a link.
    Address,
}

/// A root class name that is linked natively wherever it is nested, and the predicate that links it.
pub(super) type Inclusion = (&'static str, &'static str);

/// One property of a format.
#[derive(Clone, Copy)]
pub(super) struct Field {
    /// The classic class name, if there is one.
    pub(super) class: &'static str,
    /// The classic `rel` value, if there is one.
    pub(super) rel: &'static str,
    pub(super) kind: Kind,
    /// The microformats2 name.
    pub(super) name: &'static str,
    /// Whether the classic name is part of the backward-compatibility rules.
    pub(super) is_canonical: bool,
    /// Whether the classic format takes only the first occurrence.
    pub(super) is_single: bool,
    /// Whether the classic element is the root of an `h-item` if it is no other root.
    pub(super) implies_item: bool,
    /// `None` stands for the name under the profile namespace.
    pub(super) predicate: Option<&'static str>,
    pub(super) shape: Shape,
}

impl Field {
    /// A field that has the same name in both versions.
    pub(super) const fn new(kind: Kind, name: &'static str) -> Self {
        Self {
            class: name,
            rel: "",
            kind,
            name,
            is_canonical: true,
            is_single: false,
            implies_item: false,
            predicate: None,
            shape: Shape::Natural,
        }
    }

    pub(super) const fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    pub(super) const fn rel(self, rel: &'static str) -> Self {
        Self { class: "", rel, ..self }
    }

    /// The field has no classic name.
    pub(super) const fn modern(self) -> Self {
        self.class("")
    }

    /// The classic name is read for RDF alone.
    pub(super) const fn extra(self) -> Self {
        Self { is_canonical: false, ..self }
    }

    pub(super) const fn single(self) -> Self {
        Self { is_single: true, ..self }
    }

    pub(super) const fn item(self) -> Self {
        Self { implies_item: true, ..self }
    }

    pub(super) const fn gives(self, predicate: &'static str, shape: Shape) -> Self {
        Self { predicate: Some(predicate), shape, ..self }
    }

    pub(super) const fn text(self, predicate: &'static str) -> Self {
        self.gives(predicate, Shape::Text)
    }

    pub(super) const fn iri(self, predicate: &'static str) -> Self {
        self.gives(predicate, Shape::Iri)
    }

    fn is_in(&self, dialect: Dialect) -> bool {
        self.is_canonical || dialect == Dialect::Rdf
    }
}

/// What is stated about an item beyond its fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Completion {
    None,
    /// The structured name, and whichever of it and the full name is missing.
    Name,
    /// The coordinates in the root's own value. Without any, there is no item.
    Coordinates,
    /// That the page is a calendar with this component.
    Component,
    /// A lister, if it names none.
    Lister,
}

/// A classic format and its microformats2 twin. Either may be missing.
pub(super) struct Format {
    pub(super) classic: &'static str,
    pub(super) modern: &'static str,
    /// The RDF class.
    pub(super) class: &'static str,
    pub(super) fields: &'static [Field],
    pub(super) includes: &'static [Inclusion],
    pub(super) completion: Completion,
    /// Whether the classic name is part of the backward-compatibility rules.
    pub(super) is_canonical: bool,
    /// Whether, in RDF, the classic item around it sees the class names that it has no use for.
    pub(super) is_transparent: bool,
    classes: Sieve,
}

impl Format {
    pub(super) const fn new(names: [&'static str; 2], class: &'static str, fields: &'static [Field]) -> Self {
        let (mut classes, mut index) = (Sieve::EMPTY, 0);
        while index < fields.len() {
            classes.insert(fields[index].class);
            index += 1;
        }
        Self {
            classic: names[0],
            modern: names[1],
            class,
            fields,
            includes: &[],
            completion: Completion::None,
            is_canonical: true,
            is_transparent: false,
            classes,
        }
    }

    pub(super) const fn including(self, includes: &'static [Inclusion]) -> Self {
        Self { includes, ..self }
    }

    pub(super) const fn completed_by(self, completion: Completion) -> Self {
        Self { completion, ..self }
    }

    /// The classic name is read for RDF alone.
    pub(super) const fn extra(self) -> Self {
        Self { is_canonical: false, ..self }
    }

    pub(super) const fn transparent(self) -> Self {
        Self { is_transparent: true, ..self }
    }

    #[inline]
    pub(super) fn field_with_class(&self, class: &str, dialect: Dialect) -> Option<&'static Field> {
        let fields = if self.classes.may_hold(class.as_bytes()) { self.fields } else { return None };
        fields.iter().find(|field| field.class == class && field.is_in(dialect))
    }

    pub(super) fn field_with_rel(&self, rel: &str, dialect: Dialect) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.rel.eq_ignore_ascii_case(rel) && field.is_in(dialect))
    }

    pub(super) fn field_named(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// Rules out most names that are not in a small set, by their first byte and length.
pub(super) struct Sieve([u32; 32]);

impl Sieve {
    pub(super) const EMPTY: Self = Self([0; 32]);

    pub(super) const fn insert(&mut self, name: &str) {
        if let [first, ..] = name.as_bytes() {
            self.0[*first as usize % 32] |= 1 << (name.len() % 32);
        }
    }

    #[inline]
    pub(super) fn may_hold(&self, name: &[u8]) -> bool {
        name.first().is_some_and(|&first| self.0[usize::from(first) % 32] & (1 << (name.len() % 32)) != 0)
    }
}
