//! Expressions.

use std::cmp::Ordering;

use spargebra::algebra::{Expression as Source, Function};
use spargebra::term::Variable;

use super::join::TripleVariables;
use super::variables::is_volatile;
use super::{Compiled, Compiler, Scope};
use crate::query::QueryError;
use crate::query::expression::{Expression, Matching, Number, Operator, Value, is_cast};
use crate::query::plan::{Formula, Slot};

/// How deep operators nest, other than in a chain of `||` or `&&`.
const DEPTH_LIMIT: usize = 200;

/// The row that an expression is evaluated on.
#[derive(Clone, Copy)]
enum Place<'s, 'q> {
    Solution(&'s Scope<'q>),
    /// A quad, with the variable in each position.
    Quad(&'s TripleVariables<'q>),
}

impl Compiler {
    pub(super) fn formula<'q>(&mut self, source: &'q Source, scope: &Scope<'q>) -> Compiled<Formula> {
        Ok(Formula { expression: self.expression(source, Place::Solution(scope), 0)?, text: source.to_string() })
    }

    /// A condition that needs nothing but the variables of one triple pattern.
    pub(super) fn quad_formula<'q>(&mut self, source: &'q Source, triple: &TripleVariables<'q>) -> Compiled<Formula> {
        Ok(Formula { expression: self.expression(source, Place::Quad(triple), 0)?, text: source.to_string() })
    }

    fn place_of(&mut self, variable: &Variable, place: Place<'_, '_>) -> Slot {
        match place {
            Place::Solution(_) => self.slot(variable.as_str()),
            Place::Quad(triple) => {
                triple.iter().position(|own| *own == Some(variable)).expect("the condition is local")
            }
        }
    }

    fn expression<'q>(&mut self, source: &'q Source, place: Place<'_, 'q>, depth: usize) -> Compiled<Expression> {
        if depth > DEPTH_LIMIT {
            return Err(QueryError::TooLarge(format!("more than {DEPTH_LIMIT} operators in an expression")));
        }
        let mut one = |source: &'q Source| self.expression(source, place, depth + 1);
        let mut pair = |a, b| Ok::<_, QueryError>(Box::new([one(a)?, one(b)?]));
        let times = |factor, inner| {
            Expression::Arithmetic(
                Operator::Multiply,
                Box::new([Expression::Constant(Value::Number(Number::integer(factor))), inner]),
            )
        };
        Ok(match source {
            Source::NamedNode(iri) => Expression::Constant(oxrdf::Term::from(iri.clone()).into()),
            Source::Literal(literal) => Expression::Constant(oxrdf::Term::from(literal.clone()).into()),
            Source::Variable(variable) => Expression::Slot(self.place_of(variable, place)),
            Source::Bound(variable) => Expression::Bound(self.place_of(variable, place)),
            Source::Or(..) | Source::And(..) => {
                Expression::Logic(matches!(source, Source::Or(..)), chain(source).map(one).collect::<Compiled<_>>()?)
            }
            Source::Not(inner) => Expression::Not(Box::new(one(inner)?)),
            Source::Equal(a, b) => Expression::Equal(pair(a, b)?),
            Source::In(a, members) => Expression::among(one(a)?, members.iter().map(one).collect::<Compiled<_>>()?),
            Source::SameTerm(a, b) => Expression::SameTerm(pair(a, b)?),
            Source::Greater(a, b) => Expression::Compare(Ordering::is_gt, pair(a, b)?),
            Source::GreaterOrEqual(a, b) => Expression::Compare(Ordering::is_ge, pair(a, b)?),
            Source::Less(a, b) => Expression::Compare(Ordering::is_lt, pair(a, b)?),
            Source::LessOrEqual(a, b) => Expression::Compare(Ordering::is_le, pair(a, b)?),
            Source::Add(a, b) => Expression::Arithmetic(Operator::Add, pair(a, b)?),
            Source::Subtract(a, b) => Expression::Arithmetic(Operator::Subtract, pair(a, b)?),
            Source::Multiply(a, b) => Expression::Arithmetic(Operator::Multiply, pair(a, b)?),
            Source::Divide(a, b) => Expression::Arithmetic(Operator::Divide, pair(a, b)?),
            Source::UnaryPlus(inner) => times(1, one(inner)?),
            Source::UnaryMinus(inner) => times(-1, one(inner)?),
            Source::If(a, b, c) => Expression::If(Box::new([one(a)?, one(b)?, one(c)?])),
            Source::Coalesce(choices) => Expression::Coalesce(choices.iter().map(one).collect::<Compiled<_>>()?),
            Source::FunctionCall(function, arguments) => {
                let arguments = arguments.iter().map(one).collect::<Compiled<_>>()?;
                self.call(function, arguments)?
            }
            Source::Exists(pattern) => {
                let Place::Solution(scope) = place else { unreachable!("EXISTS is never local") };
                // The row's terms are substituted, so they count as constants and not as bindings to be joined.
                let scope = Scope { bound: Default::default(), is_set: true, is_substituted: true, ..scope.clone() };
                self.can_retract = true;
                let beside = std::mem::take(&mut self.deepest_exists);
                let plan = self.group(pattern, &scope)?;
                self.deepest_exists = beside.max(depth + self.checked_depth(&plan)?);
                Expression::Exists(Box::new(plan))
            }
        })
    }

    fn call(&mut self, function: &Function, mut arguments: Vec<Expression>) -> Compiled<Expression> {
        self.is_volatile |= is_volatile(function);
        self.makes_blank_nodes |= *function == Function::BNode;
        Ok(match function {
            Function::Iri => Expression::Iri(self.base.clone(), Box::new(arguments.remove(0))),
            Function::Regex | Function::Replace => {
                Expression::Match(Box::new(Matching::new(function, arguments, &mut self.regex_bytes)?))
            }
            Function::Custom(iri) if !is_cast(iri.as_str()) => {
                self.unknown_functions.push(iri.to_string());
                Expression::Coalesce(Vec::new())
            }
            _ => Expression::Call(function.clone(), arguments),
        })
    }
}

/// The operands of a run of `||`, or of `&&`.
fn chain(source: &Source) -> impl Iterator<Item = &Source> {
    let (mut operands, mut rest) = (Vec::new(), source);
    while let (Source::Or(..), Source::Or(left, right)) | (Source::And(..), Source::And(left, right)) = (source, rest) {
        operands.push(&**right);
        rest = left;
    }
    operands.into_iter().chain([rest]).rev()
}
