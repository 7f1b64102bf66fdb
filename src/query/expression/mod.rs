//! Expressions, evaluated on borrowed terms. `None` is SPARQL's error.

mod function;
mod matching;
mod number;
mod sort_key;
mod value;

use std::cmp::Ordering;

use foldhash::HashSet;
pub(super) use function::is_cast;
pub(super) use matching::Matching;
pub(super) use number::{Number, Operator};
use oxiri::Iri;
pub(super) use sort_key::{push_equality_key, push_sort_key};
use spargebra::algebra::Function;
pub(super) use value::{Suffix, Value, text_of};

use super::plan::{Plan, Row, Slot};

pub(super) enum Expression {
    Constant(Value<'static>),
    Slot(Slot),
    Bound(Slot),
    /// `||` if the flag, which is the value that settles the matter, is true; otherwise `&&`.
    Logic(bool, Vec<Self>),
    Not(Box<Self>),
    Equal(Box<[Self; 2]>),
    In(Box<Self>, Box<Members>),
    SameTerm(Box<[Self; 2]>),
    Compare(fn(Ordering) -> bool, Box<[Self; 2]>),
    Arithmetic(Operator, Box<[Self; 2]>),
    If(Box<[Self; 3]>),
    Coalesce(Vec<Self>),
    Exists(Box<Plan>),
    Iri(Option<Iri<String>>, Box<Self>),
    /// `REGEX` or `REPLACE`.
    Match(Box<Matching>),
    Call(Function, Vec<Self>),
}

/// The list after `IN`. Its IRIs and plain strings are looked up, and only the others tried one by one.
#[derive(Default)]
pub(super) struct Members {
    iris: HashSet<String>,
    strings: HashSet<String>,
    others: Vec<Expression>,
}

/// What an expression may ask of the running query.
pub(super) trait Context {
    fn exists(&self, plan: &Plan, row: &Row<'_>) -> Option<bool>;

    /// A new blank node's label; with a `name`, the same one throughout the current solution.
    fn blank_node(&self, name: Option<&str>) -> Option<String>;

    fn now(&self) -> Option<&str>;

    /// `Some` if a string of this many bytes may be made. If not, the query fails.
    fn afford(&self, bytes: usize) -> Option<()>;
}

/// The context of filters that run while the input is read, and that ask for nothing.
pub(super) struct Detached;

impl Context for Detached {
    fn exists(&self, _: &Plan, _: &Row<'_>) -> Option<bool> {
        None
    }

    fn blank_node(&self, _: Option<&str>) -> Option<String> {
        None
    }

    fn now(&self) -> Option<&str> {
        None
    }

    fn afford(&self, _: usize) -> Option<()> {
        None
    }
}

impl Expression {
    /// `wanted IN (list)`.
    pub(super) fn among(wanted: Self, list: Vec<Self>) -> Self {
        let mut members = Members::default();
        for member in list {
            let (set, text) = match &member {
                Self::Constant(Value::Iri(iri)) => (&mut members.iris, iri),
                Self::Constant(Value::Literal(text, Suffix::None)) => (&mut members.strings, text),
                _ => {
                    members.others.push(member);
                    continue;
                }
            };
            // The first of a kind stays, to raise the error that all of them would.
            if set.insert(text.to_string()) && set.len() == 1 {
                members.others.push(member);
            }
        }
        Self::In(Box::new(wanted), Box::new(members))
    }

    /// The effective boolean value.
    pub(super) fn test(&self, row: &Row<'_>, context: &dyn Context) -> Option<bool> {
        self.evaluate(row, context)?.truth()
    }

    /// The canonical term, which may be put in `buffer`; empty on an error.
    #[inline]
    pub(super) fn term<'a>(&self, row: &Row<'a>, context: &dyn Context, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        if let Self::Slot(slot) = self {
            return row[*slot];
        }
        buffer.clear();
        self.evaluate(row, context).inspect(|value| value.push(buffer));
        buffer
    }

    pub(super) fn evaluate<'a>(&'a self, row: &Row<'a>, context: &dyn Context) -> Option<Value<'a>> {
        let value = |expression: &'a Self| expression.evaluate(row, context);
        Some(match self {
            Self::Constant(constant) => constant.lend(),
            Self::Slot(slot) => Value::of(row[*slot])?,
            Self::Bound(slot) => Value::Boolean(!row[*slot].is_empty()),
            Self::Logic(decisive, parts) => settle(*decisive, parts.iter().map(|part| part.test(row, context)))?,
            Self::Not(inner) => Value::Boolean(!inner.test(row, context)?),
            Self::Equal(pair) => Value::Boolean(value(&pair[0])?.equals(&value(&pair[1])?)?),
            Self::In(wanted, members) => match value(wanted) {
                Some(Value::Iri(iri)) if members.iris.contains(&*iri) => Value::Boolean(true),
                Some(Value::Literal(text, Suffix::None)) if members.strings.contains(&*text) => Value::Boolean(true),
                wanted => settle(true, members.others.iter().map(|member| wanted.as_ref()?.equals(&value(member)?)))?,
            },
            Self::SameTerm(pair) => Value::Boolean(value(&pair[0])?.is_same_term(&value(&pair[1])?)),
            Self::Compare(test, pair) => Value::Boolean(value(&pair[0])?.compare(&value(&pair[1])?)?.is_some_and(test)),
            Self::Arithmetic(operator, pair) => {
                Value::Number(value(&pair[0])?.number()?.apply(*operator, value(&pair[1])?.number()?)?)
            }
            Self::If(parts) => value(&parts[if parts[0].test(row, context)? { 1 } else { 2 }])?,
            Self::Coalesce(choices) => choices.iter().find_map(value)?,
            Self::Exists(plan) => Value::Boolean(context.exists(plan, row)?),
            Self::Iri(base, reference) => function::iri(base.as_ref(), value(reference)?)?,
            Self::Match(matching) => matching.evaluate(&value, context)?,
            Self::Call(name, arguments) => function::call(name, arguments, &value, context)?,
        })
    }
}

/// Three-valued logic: one `decisive` verdict outweighs any errors.
fn settle(decisive: bool, verdicts: impl Iterator<Item = Option<bool>>) -> Option<Value<'static>> {
    let mut outcome = Some(!decisive);
    for verdict in verdicts {
        match verdict {
            Some(truth) if truth == decisive => return Some(Value::Boolean(decisive)),
            Some(_) => {}
            None => outcome = None,
        }
    }
    outcome.map(Value::Boolean)
}
