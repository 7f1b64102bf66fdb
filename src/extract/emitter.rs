//! What every extractor works with: the page's base, valid terms, blank labels, limits and the way out.

use std::borrow::{Borrow, Cow};
use std::cell::OnceCell;
use std::io;
use std::rc::Rc;

use xxhash_rust::xxh3::{xxh3_64, xxh3_128, xxh3_128_with_seed};

use super::outlet::Outlet;
use super::{Extractor, cut, limits, schema};
use crate::iri::{self, Base};
use crate::rdf::{Annotation, GlobalLabel, Literal, Quad, Term, language};
use crate::report::{Class, Kind, Locate, Position, Report};
use crate::tree::limits::WINDOW_LIMIT;
use crate::tree::{Attr, AttrSet, Node, Syntax, Tag, Window};

pub(crate) static STAND_IN_ADDRESS: Kind = Kind::new(Class::Hint, "stand-in-address");

/// Work on this many bytes is never refused, so that one greedy property costs only itself.
pub(super) const SMALL: usize = 512;
/// What walking over a node costs, in bytes.
const NODE_COST: usize = 4;

const LANGUAGES: AttrSet = AttrSet::of(&[Attr::Lang, Attr::XmlLang]);

/// A subject that an extractor keeps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Resource {
    /// A valid absolute IRI.
    Iri(String),
    /// A blank node.
    Blank(GlobalLabel),
}

impl Resource {
    /// A copy of an IRI, or of a blank node that an emitter labelled.
    pub(super) fn from_term(term: Term<'_>) -> Option<Self> {
        match term {
            Term::Iri(iri) => Some(Self::Iri(iri.to_owned())),
            Term::Blank(label) => Some(Self::Blank(GlobalLabel::new(u128::from_str_radix(label.get(2..)?, 16).ok()?))),
            Term::Literal(_) => None,
        }
    }

    /// The bytes that it holds outside itself.
    pub(super) fn weight(&self) -> usize {
        if let Self::Iri(iri) = self { iri.len() } else { 0 }
    }

    /// The resource as a term.
    #[inline]
    pub(super) fn term(&self) -> Term<'_> {
        match self {
            Self::Iri(iri) => Term::Iri(iri),
            Self::Blank(label) => label.term(),
        }
    }
}

/// What an emitter keeps from one window of a page to the next.
#[derive(Default)]
pub(super) struct PageState {
    /// Worked out on first use, since most pages need none.
    base: OnceCell<Base>,
    has_base_element: bool,
    /// Whether a stand-in address has yet to be pointed out.
    owes_hint: bool,
}

/// Takes one window's triples from the extractors.
///
/// It writes each triple once, in the page's graph. An output error is kept and ends the
/// extraction after this window, so no call here fails.
pub struct Emitter<'a> {
    /// For the extractor's own notes.
    pub report: &'a mut Report,
    window: &'a Window<'a>,
    base: &'a OnceCell<Base>,
    owes_hint: &'a mut bool,
    shows_address: bool,
    outlet: Outlet<'a>,
    /// A hash of the name of the extractor at work.
    label_seed: u64,
    spent: usize,
    /// Grows to the window's own once the least that any window has is spent.
    allowance: usize,
    window_size: Option<usize>,
    is_exhausted: bool,
    /// The last ancestors that were asked for their language, outermost first, and where each has it from.
    language_path: Vec<(u32, Option<u32>)>,
    /// The element whose language was last checked, and the outcome.
    language: Option<(u32, Option<Rc<str>>)>,
}

impl<'a> Emitter<'a> {
    pub(super) fn new(
        window: &'a Window<'a>,
        page: &'a mut PageState,
        outlet: Outlet<'a>,
        shows_address: bool,
        report: &'a mut Report,
    ) -> Self {
        if window.is_first() {
            *page = PageState { owes_hint: window.page().has_stand_in_address(), ..PageState::default() };
        }
        if !window.is_whole()
            && !page.has_base_element
            && let Some(element) = base_element(window)
        {
            if !window.is_first() {
                report.note(&WINDOW_LIMIT, element, "a base element came too late for the links before it");
            }
            (page.base, page.has_base_element) = (find_base(window).into(), true);
        }
        Self {
            report,
            window,
            base: &page.base,
            owes_hint: &mut page.owes_hint,
            shows_address,
            outlet,
            label_seed: 0,
            spent: 0,
            allowance: 0,
            window_size: None,
            is_exhausted: false,
            language_path: Vec::new(),
            language: None,
        }
    }

    pub(super) fn take_turn(&mut self, extractor: &mut dyn Extractor) {
        (self.spent, self.allowance, self.is_exhausted) = (0, limits::allowance(0), false);
        self.outlet.syntax = extractor.name();
        if !self.outlet.has_failed() {
            self.delegate(extractor);
            self.outlet.end_syntax(self.report);
        }
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.outlet.finish(self.report)
    }

    /// Runs another extractor on this window. Its blank nodes get the labels that they have when it runs alone.
    pub(crate) fn delegate(&mut self, extractor: &mut dyn Extractor) {
        let own_seed = std::mem::replace(&mut self.label_seed, xxh3_64(extractor.name().as_bytes()));
        extractor.extract(self.window, self);
        self.label_seed = own_seed;
    }

    /// The page's address, which is also its graph's name.
    pub fn address(&self) -> &'a str {
        &self.window.page().address
    }

    /// The document base URL: the first `<base href>`, or else the address.
    pub fn base(&self) -> &'a Base {
        self.base.get_or_init(|| find_base(self.window))
    }

    /// The value of a URL attribute such as `href` as a valid IRI; `None`, with a report, if it cannot be one.
    pub fn url(&mut self, value: &str, at: impl Locate) -> Option<String> {
        self.url_against(Some(self.base()), value, at)
    }

    /// Like [`url`](Self::url), against another base or none.
    pub(crate) fn url_against(&mut self, base: Option<&Base>, value: &str, at: impl Locate) -> Option<String> {
        let value = value.trim_matches(|c| c <= ' ');
        if self.report.is_strict() && value.contains([' ', '\t', '\n', '\r']) {
            // The URL standard prescribes this much, so it is no fault.
            return self.iri_against(base, &value.replace(['\t', '\n', '\r'], "").replace(' ', "%20"), at);
        }
        self.iri_against(base, value, at)
    }

    /// Resolves an IRI reference, mending it if need be; `None`, with a report, if it cannot be made valid.
    pub(crate) fn iri_against(&mut self, base: Option<&Base>, reference: &str, at: impl Locate) -> Option<String> {
        if !self.afford(base.map_or(0, |base| base.as_str().len())) {
            return None;
        }
        let mut buffer = String::new();
        let resolved = iri::resolve(base, reference, &mut buffer, at, self.report)?;
        Some(if std::ptr::eq(resolved, reference) { reference.to_owned() } else { buffer })
    }

    /// `name` as a valid absolute IRI, with schema.org in our spelling. `base` is asked for only if it is not one already.
    #[inline]
    pub(super) fn name<'n, B: Borrow<Base>>(
        &mut self,
        name: Cow<'n, str>,
        base: impl FnOnce() -> Option<B>,
        at: Node<'_>,
    ) -> Option<Cow<'n, str>> {
        if !self.afford(name.len()) {
            return None;
        }
        if schema::is_sound(&name) {
            return Some(name);
        }
        match schema::respelled(&name, at, self.report) {
            Some(respelled) => Some(respelled.into()),
            None if iri::is_valid(&name) => Some(name),
            None => self.iri_against(base().as_ref().map(B::borrow), &name, at).map(Cow::Owned),
        }
    }

    /// The language of `node`, from the nearest `xml:lang` or `lang`, as a valid tag. Mistakes are reported.
    pub fn language_of(&mut self, node: Node<'_>) -> Option<Rc<str>> {
        let holder = match self.window.may_hold(LANGUAGES) {
            false if self.window.is_whole() => return None,
            _ => self.language_holder(node)?,
        };
        if self.language.as_ref().is_none_or(|(checked, _)| *checked != holder) {
            let element = self.window.node(holder);
            self.afford(element.attributes().len()).then_some(())?;
            let (tag, buffer) = (declared_language(element).unwrap_or_default().trim_ascii(), &mut String::new());
            let tag = if self.afford(tag.len()) { language::checked(tag, buffer, element, self.report) } else { None };
            self.language = Some((holder, tag.map(Rc::from)));
        }
        self.language.as_ref()?.1.clone()
    }

    /// Walks up only as far as the last call's path, so that a walk over the page stays linear.
    fn language_holder(&mut self, node: Node<'_>) -> Option<u32> {
        let path = &mut self.language_path;
        while path.pop_if(|(index, _)| !self.window.node(*index).contains(node)).is_some() {}
        let (shared, (known, mut holder)) = (path.len(), path.last().copied().unwrap_or_default());
        let steps = std::iter::once(node).chain(node.ancestors()).take_while(|step| step.index() > known);
        path.extend(steps.map(|step| (step.index(), declared_language(step).map(|_| step.index()))));
        path[shared..].reverse();
        for (_, own) in &mut path[shared..] {
            holder = own.or(holder);
            *own = holder;
        }
        holder
    }

    /// The blank node number `counter` of `node`. The label is the same in every window and run.
    #[inline]
    pub fn blank(&self, node: Node<'_>, counter: u64) -> GlobalLabel {
        self.blank_at(node.key(), counter)
    }

    /// Like [`blank`](Self::blank), from a [`Node::key`] that was kept.
    pub(crate) fn blank_at(&self, key: u64, counter: u64) -> GlobalLabel {
        let mut source = [0; 32];
        source[..16].copy_from_slice(&self.window.page_id().0.to_le_bytes());
        source[16..24].copy_from_slice(&key.to_le_bytes());
        source[24..].copy_from_slice(&counter.to_le_bytes());
        GlobalLabel::new(xxh3_128_with_seed(&source, self.label_seed))
    }

    /// The blank node that the page itself calls `name`, anywhere in it.
    pub fn named_blank(&self, name: &str) -> GlobalLabel {
        let hash = xxh3_128(name.as_bytes());
        self.blank_at(hash as u64, (hash >> 64) as u64)
    }

    /// Appends the text below `element` to `text`. False, with a report, if it was repeated too often.
    ///
    /// Of an element that is not whole, only the text in the window is given, and that is reported.
    #[must_use]
    pub fn text(&mut self, element: Node<'_>, text: &mut String) -> bool {
        if !self.afford_walk(element) {
            return false;
        }
        let start = text.len();
        for piece in element.text_pieces() {
            if text.len() - start + piece.len() > SMALL && !self.spend(piece.len(), element) {
                text.truncate(start);
                return false;
            }
            text.push_str(piece);
        }
        true
    }

    /// Says whether one more walk over all below `element` is allowed. Reports if not, or if it is not whole.
    #[must_use]
    pub(crate) fn afford_walk(&mut self, element: Node<'_>) -> bool {
        if !element.is_whole() {
            self.report.note(&WINDOW_LIMIT, element, "a value reaches outside the window and was cut");
        }
        let cost = NODE_COST * (element.subtree_end() - element.index()) as usize;
        cost <= SMALL || self.spend(cost, element)
    }

    /// Like [`spend`](Self::spend), but small amounts are free: for work that happens once for a node.
    #[inline]
    #[must_use]
    pub(crate) fn afford(&mut self, bytes: usize) -> bool {
        bytes <= SMALL || self.spend(bytes, Position::Unknown)
    }

    /// Charges work that a page can multiply, such as following a reference, to this extractor's
    /// [allowance](limits::allowance) for the window. False, with one report, when that is used up.
    #[inline]
    #[must_use]
    pub(crate) fn spend(&mut self, bytes: usize, at: impl Locate) -> bool {
        self.spent = self.spent.saturating_add(bytes);
        self.spent <= self.allowance || self.extend_allowance(&at)
    }

    /// Gives up on repetition for the rest of the window, as if the allowance were used up.
    pub(crate) fn exhaust(&mut self, at: impl Locate) {
        let _ = self.spend(usize::MAX, at);
    }

    #[cold]
    fn extend_allowance(&mut self, at: &dyn Locate) -> bool {
        self.allowance = limits::allowance(*self.window_size.get_or_insert_with(|| size_of_window(self.window)));
        if self.spent > self.allowance && !std::mem::replace(&mut self.is_exhausted, true) {
            let message = "nested properties or references repeat too much of the page; further ones were dropped";
            self.report.note(&limits::REPETITION_LIMIT, at.locate(), message);
        }
        !self.is_exhausted
    }

    /// States a triple. The terms must be valid. Large ones are charged to the allowance.
    #[inline]
    pub fn triple(&mut self, subject: Term<'_>, predicate: &str, object: Term<'_>) {
        self.quad(Quad { subject, predicate, object, graph: Some(Term::Iri(self.address())) });
    }

    /// States a triple whose object is a string with an optional valid language tag.
    #[inline]
    pub fn string(&mut self, subject: Term<'_>, predicate: &str, value: &str, language: Option<&str>) {
        let annotation = language.map_or(Annotation::None, Annotation::Language);
        self.triple(subject, predicate, Term::Literal(Literal { value, annotation }));
    }

    /// Like [`triple`](Self::triple), in a graph of the caller's choice.
    pub(crate) fn quad(&mut self, mut quad: Quad<'_>) {
        let size = length(quad.subject) + quad.predicate.len() + length(quad.object);
        if self.afford(size) && (size <= limits::LITERAL || self.shorten(&mut quad)) {
            self.watch_address(&quad);
            self.outlet.take(&quad, self.report);
        }
    }

    /// Like [`triple`](Self::triple), faster, for an extractor that never repeats a triple and sets its own bounds.
    #[inline]
    pub(crate) fn distinct_triple(&mut self, subject: Term<'_>, predicate: &str, object: Term<'_>) {
        let quad = Quad { subject, predicate, object, graph: Some(Term::Iri(self.address())) };
        self.watch_address(&quad);
        self.outlet.take_distinct(&quad, self.report);
    }

    /// Cuts a literal to the limit, and says whether the other terms are within it.
    #[cold]
    fn shorten(&mut self, quad: &mut Quad<'_>) -> bool {
        if let Term::Literal(Literal { value, .. }) = &mut quad.object
            && value.len() > limits::LITERAL
        {
            *value = cut(value, limits::LITERAL);
            self.report.note(&limits::LITERAL_LIMIT, Position::Unknown, "a literal was too long, and was cut");
        }
        let is_short = |term| !matches!(term, Term::Iri(iri) if iri.len() > limits::LITERAL);
        let fits = [quad.subject, Term::Iri(quad.predicate), quad.object].into_iter().all(is_short);
        if !fits {
            self.report.note(&limits::LITERAL_LIMIT, Position::Unknown, "an IRI was too long, and was dropped");
        }
        fits
    }

    #[inline]
    fn watch_address(&mut self, quad: &Quad<'_>) {
        if !*self.owes_hint {
            return;
        }
        let origin = if self.address().starts_with("file:") { "file:" } else { "http://stdin.invalid/" };
        let is_derived = |term| matches!(term, Term::Iri(iri) if iri.starts_with(origin));
        if self.shows_address || is_derived(quad.subject) || is_derived(quad.object) {
            *self.owes_hint = false;
            let message = "a stand-in for a page's address is in the output; name the real one with --base URL, on the first tool";
            self.report.note(&STAND_IN_ADDRESS, Position::Unknown, message);
        }
    }
}

#[inline]
fn length(term: Term<'_>) -> usize {
    match term {
        Term::Iri(text) | Term::Blank(text) => text.len(),
        Term::Literal(Literal { value, annotation: Annotation::None }) => value.len(),
        Term::Literal(Literal { value, annotation: Annotation::Language(text) | Annotation::Datatype(text) }) => {
            value.len() + text.len()
        }
    }
}

/// On an HTML page, `xml:lang` counts only where `lang` is missing.
fn declared_language(element: Node<'_>) -> Option<&str> {
    let names = element.attribute_set();
    if !names.intersects(LANGUAGES) {
        return None;
    }
    let prefers_xml = element.window().page().syntax == Syntax::Xml && names.contains(Attr::XmlLang);
    element.attribute(if prefers_xml || !names.contains(Attr::Lang) { Attr::XmlLang } else { Attr::Lang })
}

fn base_element<'w>(window: &'w Window<'w>) -> Option<Node<'w>> {
    let is_base = |element: &Node<'_>| element.is(Tag::Base) && element.attribute(Attr::Href).is_some();
    window.may_hold_tag(Tag::Base).then(|| window.elements().find(is_base))?
}

fn find_base(window: &Window<'_>) -> Base {
    document_base(&window.page().address, base_element(window).and_then(|element| element.attribute(Attr::Href)))
}

/// The base URL of the page at a valid `address`, given the `href` of its first `<base>`.
/// As in a browser, one that is no URL, or that nothing can be relative to, is ignored.
pub(crate) fn document_base(address: &str, href: Option<&str>) -> Base {
    let address = Base::mended(address).expect("a page's address is a valid IRI");
    let href = href.map(iri::mend);
    let base = href.and_then(|href| Base::new(iri::resolve_exactly(Some(&address), &href, &mut String::new())?));
    base.filter(|base| base.as_str().split_once(':').is_some_and(|(_, path)| path.starts_with('/'))).unwrap_or(address)
}

/// About the bytes of markup in the window, judged by the tree alone so that PYX gives the same.
fn size_of_window(window: &Window<'_>) -> usize {
    let size = |node: Node<'_>| match node.is_element() {
        true => 8 + node.attributes().map(|attribute| attribute.name.len() + attribute.value.len()).sum::<usize>(),
        false => node.text().len(),
    };
    window.document().descendants().map(size).sum()
}
