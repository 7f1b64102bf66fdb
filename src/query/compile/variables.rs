//! Which variables a pattern or an expression binds or mentions.

use std::collections::BTreeSet;

use spargebra::algebra::{Expression, Function, GraphPattern, PropertyPathExpression as Path};
use spargebra::term::{NamedNodePattern, TermPattern, Variable};

pub(super) type Variables<'q> = BTreeSet<&'q Variable>;

/// The variables that some solution may bind.
pub(super) fn possible(pattern: &GraphPattern) -> Variables<'_> {
    let mut found = Variables::new();
    pattern.on_in_scope_variable(|variable| found.extend([variable]));
    found
}

/// Some of the variables that every solution binds.
pub(super) fn certain(pattern: &GraphPattern) -> Variables<'_> {
    always(pattern, &|leaf| match leaf {
        GraphPattern::Bgp { .. } | GraphPattern::Path { .. } => possible(leaf),
        GraphPattern::Graph { name: NamedNodePattern::Variable(name), inner } => &certain(inner) | &[name].into(),
        GraphPattern::Graph { inner, .. } => certain(inner),
        GraphPattern::Values { variables, bindings } => {
            let is_full = |column: &usize| bindings.iter().all(|row| row[*column].is_some());
            (0..variables.len()).filter(is_full).map(|column| &variables[column]).collect()
        }
        _ => Variables::new(),
    })
}

/// Some of the variables that every solution binds to a subject or an object of the active graph.
pub(super) fn nodes(pattern: &GraphPattern) -> Variables<'_> {
    fn variable(term: &TermPattern) -> Option<&Variable> {
        if let TermPattern::Variable(variable) = term { Some(variable) } else { None }
    }
    always(pattern, &|leaf| match leaf {
        GraphPattern::Bgp { patterns } => {
            patterns.iter().flat_map(|triple| [&triple.subject, &triple.object]).filter_map(variable).collect()
        }
        GraphPattern::Path { path, .. } if !may_be_empty(path) => possible(leaf),
        _ => Variables::new(),
    })
}

fn always<'q>(pattern: &'q GraphPattern, of_leaf: &dyn Fn(&'q GraphPattern) -> Variables<'q>) -> Variables<'q> {
    match pattern {
        GraphPattern::Join { left, right } => &always(left, of_leaf) | &always(right, of_leaf),
        GraphPattern::Union { left, right } => &always(left, of_leaf) & &always(right, of_leaf),
        GraphPattern::LeftJoin { left: inner, .. }
        | GraphPattern::Minus { left: inner, .. }
        | GraphPattern::Filter { inner, .. }
        | GraphPattern::Extend { inner, .. } => always(inner, of_leaf),
        leaf => of_leaf(leaf),
    }
}

/// Whether a path can match without a step.
pub(super) fn may_be_empty(path: &Path) -> bool {
    match path {
        Path::NamedNode(_) | Path::NegatedPropertySet(_) => false,
        Path::ZeroOrMore(_) | Path::ZeroOrOne(_) => true,
        Path::Reverse(inner) | Path::OneOrMore(inner) => may_be_empty(inner),
        Path::Sequence(first, second) => may_be_empty(first) && may_be_empty(second),
        Path::Alternative(first, second) => may_be_empty(first) || may_be_empty(second),
    }
}

/// What an expression or a pattern depends on.
#[derive(Default)]
pub(super) struct Mentions<'q> {
    pub variables: Variables<'q>,
    /// Whether it asks the running query for anything.
    pub needs_context: bool,
}

impl<'q> Mentions<'q> {
    pub(super) fn of(expression: &'q Expression) -> Self {
        let mut mentions = Self::default();
        mentions.add(expression);
        mentions
    }

    pub(super) fn add(&mut self, expression: &'q Expression) {
        use Expression::*;
        match expression {
            NamedNode(_) | Literal(_) => {}
            Variable(variable) | Bound(variable) => self.variables.extend([variable]),
            UnaryPlus(inner) | UnaryMinus(inner) | Not(inner) => self.add(inner),
            Or(a, b)
            | And(a, b)
            | Equal(a, b)
            | SameTerm(a, b)
            | Greater(a, b)
            | GreaterOrEqual(a, b)
            | Less(a, b)
            | LessOrEqual(a, b)
            | Add(a, b)
            | Subtract(a, b)
            | Multiply(a, b)
            | Divide(a, b) => {
                [a, b].into_iter().for_each(|part| self.add(part));
            }
            If(a, b, c) => [a, b, c].into_iter().for_each(|part| self.add(part)),
            In(wanted, members) => members.iter().chain([&**wanted]).for_each(|part| self.add(part)),
            Coalesce(parts) => parts.iter().for_each(|part| self.add(part)),
            FunctionCall(function, arguments) => {
                self.needs_context |=
                    is_volatile(function) || matches!(function, Function::Now | Function::Concat | Function::Replace);
                arguments.iter().for_each(|part| self.add(part));
            }
            Exists(pattern) => {
                self.needs_context = true;
                self.add_pattern(pattern);
            }
        }
    }

    pub(super) fn add_pattern(&mut self, pattern: &'q GraphPattern) {
        match pattern {
            GraphPattern::Join { left, right }
            | GraphPattern::Union { left, right }
            | GraphPattern::Minus { left, right } => [left, right].into_iter().for_each(|part| self.add_pattern(part)),
            GraphPattern::LeftJoin { left, right, expression } => {
                [left, right].into_iter().for_each(|part| self.add_pattern(part));
                expression.iter().for_each(|condition| self.add(condition));
            }
            GraphPattern::Filter { inner, expr: expression } => {
                self.add_pattern(inner);
                self.add(expression);
            }
            GraphPattern::Extend { inner, variable, expression } => {
                self.variables.insert(variable);
                self.add_pattern(inner);
                self.add(expression);
            }
            GraphPattern::Graph { inner, .. } => {
                self.variables.extend(possible(pattern));
                self.add_pattern(inner);
            }
            _ => self.variables.extend(possible(pattern)),
        }
    }
}

/// Whether each call gives something new.
pub(super) fn is_volatile(function: &Function) -> bool {
    matches!(function, Function::Rand | Function::Uuid | Function::StrUuid | Function::BNode)
}
