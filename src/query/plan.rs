//! A compiled query.
//!
//! A row has a slot for each variable, which holds a term in canonical N-Triples or is empty. A
//! plan is run with a row, and gives those of its solutions that agree with that row.

use std::sync::Arc;

use super::expression::Expression;

pub(super) type Slot = usize;
pub(super) type Row<'a> = [&'a [u8]];

/// The position of the predicate in a quad.
pub(super) const PREDICATE: usize = 1;
/// The position of the graph in a quad.
pub(super) const GRAPH: usize = 3;

/// A constant or a variable.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Operand {
    Term(String),
    Slot(Slot),
}

impl Operand {
    /// Its term in `row`; empty if it has none.
    #[inline]
    pub(super) fn of<'a>(&'a self, row: &Row<'a>) -> &'a [u8] {
        match self {
            Self::Term(term) => term.as_bytes(),
            Self::Slot(slot) => row[*slot],
        }
    }

    pub(super) fn slot(&self) -> Option<Slot> {
        if let Self::Slot(slot) = self { Some(*slot) } else { None }
    }
}

/// What a position of a quad must hold.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Want {
    Any,
    Term(String),
    /// Sorted.
    OneOf(Vec<String>),
    NoneOf(Vec<String>),
    /// The same term as an earlier position.
    SameAs(usize),
}

/// Which quads of the input are kept, and what of them.
pub(super) struct Leaf {
    /// Subject, predicate, object and, outside the default graph, the graph.
    pub wants: Vec<Want>,
    /// Conditions on a row that holds the quad.
    pub filters: Vec<Formula>,
    /// The positions that are kept.
    pub columns: Vec<usize>,
    /// Further columns: the equality keys of these expressions on the quad.
    pub keys: Vec<Formula>,
    /// Other positions that tell one match from another.
    pub counted: Vec<usize>,
    /// Whether it stands for the names of the graphs, empty ones too.
    pub lists_graphs: bool,
}

/// A use of a leaf's table.
pub(super) struct Scan {
    pub leaf: usize,
    /// Where each column goes.
    pub slots: Vec<Slot>,
    /// The pattern as the query has it.
    pub pattern: Vec<Operand>,
}

/// A plan that is run on its own, once for each active graph, and kept as a table.
pub(super) struct Derived {
    pub plan: Plan,
    pub slots: Vec<Slot>,
    pub graph: Option<Slot>,
}

/// An expression and its spelling.
pub(super) struct Formula {
    pub expression: Expression,
    pub text: String,
}

/// A path with `?`, `*` or `+`.
pub(super) struct Closure {
    pub ends: [Operand; 2],
    pub step: Plan,
    pub step_ends: [Slot; 2],
    pub allows_zero: bool,
    pub allows_many: bool,
    /// Binds the step's start to each node of the graph. Absent if an end is known to be a node.
    pub nodes: Option<Plan>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum SetFunction {
    Count,
    Sum,
    Average,
    Min,
    Max,
    Sample,
    Concat(String),
}

pub(super) enum Argument {
    Expression(Expression),
    /// `*`, with the variables that tell solutions apart if that matters.
    Solution(Vec<Slot>),
}

pub(super) struct Aggregate {
    pub function: SetFunction,
    pub argument: Argument,
    pub is_distinct: bool,
    pub slot: Slot,
    pub text: String,
}

pub(super) struct Order {
    pub inner: Plan,
    /// Each key, and whether it descends.
    pub keys: Vec<(Formula, bool)>,
    pub slots: Vec<Slot>,
    /// No more than this many rows will be used.
    pub top: Option<usize>,
}

pub(super) enum Plan {
    /// The empty pattern, which has one solution.
    Unit,
    Scan(usize),
    Derived(usize),
    /// Records of these slots.
    Values(Vec<Slot>, Vec<Vec<u8>>),
    Closure(Box<Closure>),
    /// The order of the parts is chosen when their sizes are known, and remembered under the number.
    Join(usize, Vec<Plan>),
    Union(Vec<Plan>),
    Optional(Box<Plan>, Box<Plan>),
    /// Takes away the rows that agree with a derived table.
    Minus(Box<Plan>, usize),
    Filter(Box<Plan>, Vec<Formula>),
    Extend(Box<Plan>, Vec<(Slot, Formula)>),
    /// Runs `inner` for each solution of `names`, with the graph in `active`, which no query can name.
    Graph {
        name: Slot,
        active: Slot,
        names: Box<Plan>,
        inner: Box<Plan>,
    },
    /// Runs its plan on each match as the input is read. No table is kept.
    Stream(Box<Plan>),
    Project(Box<Plan>, Vec<Slot>),
    Distinct(Box<Plan>, Vec<Slot>),
    Order(Box<Order>),
    Group(Box<Plan>, Vec<Slot>, Vec<Aggregate>),
    Slice {
        inner: Box<Plan>,
        offset: usize,
        limit: Option<usize>,
    },
}

/// A term of a CONSTRUCT template.
pub(super) enum Piece {
    Operand(Operand),
    /// A blank node that is new for each solution.
    Fresh(usize),
}

pub(super) enum Output {
    Solutions(Vec<Slot>),
    Boolean,
    Triples(Vec<[Piece; 3]>),
}

/// How the input gets to the plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    /// The plan holds a [`Plan::Stream`].
    Stream,
    /// Into tables, until the plan has this many solutions. More input could take none away.
    Until(usize),
    /// All of it, into tables.
    Whole,
}

pub(super) struct Program {
    pub plan: Plan,
    pub output: Output,
    pub reading: Reading,
    /// Whether the plan can end before the input does.
    pub may_stop_early: bool,
    pub leaves: Arc<[Leaf]>,
    pub scans: Vec<Scan>,
    pub derived: Vec<Derived>,
    pub joins: usize,
    /// The variable in each slot.
    pub names: Vec<String>,
    pub makes_blank_nodes: bool,
    pub unknown_functions: Vec<String>,
}
