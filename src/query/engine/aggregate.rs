//! The set functions (SPARQL 1.1, 18.5.1).

use crate::query::expression::{Number, Operator, Value, push_sort_key};
use crate::query::plan::SetFunction;

/// One aggregate of one group, so far.
pub(super) enum Accumulator {
    Count(i64),
    Sum(Number, i64),
    /// The chosen term; empty while there is none.
    Choice(Box<[u8]>),
    Text(Option<String>),
    Error,
}

impl Accumulator {
    pub(super) fn new(function: &SetFunction) -> Self {
        match function {
            SetFunction::Count => Self::Count(0),
            SetFunction::Sum | SetFunction::Average => Self::Sum(Number::integer(0), 0),
            SetFunction::Min | SetFunction::Max | SetFunction::Sample => Self::Choice(Box::default()),
            SetFunction::Concat(_) => Self::Text(None),
        }
    }

    /// The memory that it holds outside itself.
    pub(super) fn held(&self) -> usize {
        match self {
            Self::Choice(term) if !term.is_empty() => term.len() + 24,
            // The result is copied twice on its way out.
            Self::Text(Some(text)) => 3 * text.len(),
            _ => 0,
        }
    }

    /// Takes a term, which is empty for an error.
    #[inline]
    pub(super) fn add(&mut self, function: &SetFunction, term: &[u8], keys: &mut Vec<u8>) {
        match self {
            Self::Count(count) => *count += i64::from(!term.is_empty()),
            Self::Sum(sum, count) => {
                let added = Value::of(term).and_then(|value| sum.apply(Operator::Add, value.number()?));
                *self = added.map_or(Self::Error, |sum| Self::Sum(sum, *count + 1));
            }
            Self::Choice(chosen) => {
                if !term.is_empty() && (chosen.is_empty() || is_better(function, term, chosen, keys)) {
                    *chosen = term.into();
                }
            }
            Self::Text(joined) => match (Value::of(term).and_then(Value::into_text), joined.as_mut(), function) {
                (None, ..) => *self = Self::Error,
                (Some(text), Some(joined), SetFunction::Concat(separator)) => joined.extend([separator, &*text]),
                (Some(text), ..) => *joined = Some(text.into_owned()),
            },
            Self::Error => {}
        }
    }

    /// Appends the result, or nothing if that is an error.
    pub(super) fn push_result(&self, function: &SetFunction, out: &mut Vec<u8>) {
        let result = match self {
            Self::Count(count) => Some(Value::Number(Number::integer(*count))),
            Self::Sum(sum, count) if *function == SetFunction::Average && *count > 0 => {
                sum.apply(Operator::Divide, Number::integer(*count)).map(Value::Number)
            }
            Self::Sum(sum, _) => Some(Value::Number(*sum)),
            Self::Choice(term) => return out.extend_from_slice(term),
            Self::Text(text) => Some(Value::string(text.as_deref().unwrap_or_default())),
            Self::Error => None,
        };
        result.inspect(|value| value.push(out));
    }
}

fn is_better(function: &SetFunction, term: &[u8], chosen: &[u8], keys: &mut Vec<u8>) -> bool {
    if *function == SetFunction::Sample {
        return false;
    }
    keys.clear();
    push_sort_key(keys, Value::of(term).as_ref());
    let middle = keys.len();
    push_sort_key(keys, Value::of(chosen).as_ref());
    let (new, old) = keys.split_at(middle);
    if *function == SetFunction::Min { new < old } else { new > old }
}
