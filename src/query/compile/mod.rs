//! From the algebra of a query to a [`Program`].

mod depth;
mod expression;
mod join;
mod leaves;
mod modifiers;
mod pattern;
mod reading;
mod variables;

use std::collections::{BTreeSet, HashMap};

use oxiri::Iri;
use spargebra::Query;
use spargebra::algebra::{Function, GraphPattern};
use spargebra::term::{NamedNodePattern, TermPattern, TriplePattern};

use self::leaves::Draft;
use self::variables::{Variables, possible};
use super::QueryError;
use super::expression::{Expression, Value, text_of};
use super::plan::{Closure, Derived, Formula, Operand, Output, Piece, Plan, Program, Slot, Want};

type Compiled<T> = Result<T, QueryError>;

/// Where a pattern stands in its query.
#[derive(Clone, Default)]
struct Scope<'q> {
    /// The variables that the row which it is run with may bind.
    bound: Variables<'q>,
    /// Slots that are, or can first be, bound to nodes of the active graph.
    nodes: BTreeSet<Slot>,
    /// The active graph, if it is not the default one.
    graph: Option<Operand>,
    /// Whether it is run once, with nothing bound but the active graph.
    is_alone: bool,
    /// Whether it makes no difference how often a solution comes.
    is_set: bool,
    /// Whether it is inside EXISTS, where it must see the row's terms.
    is_substituted: bool,
}

impl Scope<'_> {
    /// The scope of a pattern that is run on its own.
    fn apart(&self) -> Self {
        Self { graph: self.graph.clone(), is_alone: true, is_set: self.is_set, ..Self::default() }
    }

    fn counting(&self) -> Self {
        Self { is_set: false, ..self.clone() }
    }
}

#[derive(Default)]
struct Compiler {
    base: Option<Iri<String>>,
    slots: HashMap<String, Slot>,
    names: Vec<String>,
    /// How often each slot is mentioned. A column that is mentioned once is not kept.
    uses: Vec<usize>,
    drafts: Vec<Draft>,
    derived: Vec<Derived>,
    joins: usize,
    /// How many patterns enclose the current one.
    nesting: usize,
    deepest_exists: usize,
    regex_bytes: usize,
    /// Whether the current GRAPH clause has a part that a match does not tell the graph of.
    needs_graph_names: bool,
    /// Whether more input can take a solution away.
    can_retract: bool,
    is_volatile: bool,
    makes_blank_nodes: bool,
    unknown_functions: Vec<String>,
}

pub(super) fn compile(query: &Query) -> Compiled<Program> {
    let mut compiler = Compiler { base: query.base_iri().cloned(), ..Compiler::default() };
    let scope = Scope { is_alone: true, ..Scope::default() };
    let (plan, output) = match query {
        Query::Select { pattern, .. } => {
            let plan = compiler.modifier(pattern, &scope, None)?;
            (plan, Output::Solutions(compiler.projection(pattern)))
        }
        Query::Ask { pattern, .. } => {
            let inner = compiler.unprojected(pattern, &Scope { is_set: true, ..scope })?;
            (Plan::Slice { inner: Box::new(inner), offset: 0, limit: Some(1) }, Output::Boolean)
        }
        Query::Construct { template, pattern, .. } => {
            let template = compiler.template(template);
            let is_set = !compiler.makes_blank_nodes;
            (compiler.unprojected(pattern, &Scope { is_set, ..scope })?, Output::Triples(template))
        }
        Query::Describe { pattern, .. } => compiler.describe(pattern, &scope)?,
    };
    compiler.finish(plan, output)
}

fn canonical(term: impl Into<oxrdf::Term>) -> String {
    let mut bytes = Vec::new();
    Value::from(term.into()).push(&mut bytes);
    text_of(&bytes).to_owned()
}

impl Compiler {
    /// The slot of a variable, which counts as one mention.
    fn slot(&mut self, name: &str) -> Slot {
        let slot = *self.slots.entry(name.to_owned()).or_insert_with(|| {
            self.names.push(name.to_owned());
            self.uses.push(0);
            self.names.len() - 1
        });
        self.uses[slot] += 1;
        slot
    }

    fn slots<'q>(&mut self, variables: impl IntoIterator<Item = &'q oxrdf::Variable>) -> Vec<Slot> {
        variables.into_iter().map(|variable| self.slot(variable.as_str())).collect()
    }

    /// A slot that the query has no name for, and that is always kept.
    fn hidden(&mut self) -> Slot {
        self.names.push(String::new());
        self.uses.push(2);
        self.names.len() - 1
    }

    fn operand(&mut self, term: &TermPattern) -> Operand {
        match term {
            TermPattern::NamedNode(iri) => Operand::Term(canonical(iri.clone())),
            TermPattern::Literal(literal) => Operand::Term(canonical(literal.clone())),
            TermPattern::BlankNode(node) => Operand::Slot(self.slot(&node.to_string())),
            TermPattern::Variable(variable) => Operand::Slot(self.slot(variable.as_str())),
        }
    }

    fn name_operand(&mut self, name: &NamedNodePattern) -> Operand {
        self.operand(&name.clone().into())
    }

    /// Makes a table of `plan`, whose solutions bind no more than `slots`.
    fn derive(&mut self, plan: Plan, slots: Vec<Slot>, graph: Option<&Operand>) -> usize {
        self.needs_graph_names = true;
        self.derived.push(Derived { plan, slots, graph: graph.and_then(Operand::slot) });
        self.derived.len() - 1
    }

    /// A pattern that is run on its own and kept as a table.
    fn table(&mut self, pattern: &GraphPattern, scope: &Scope<'_>) -> Compiled<usize> {
        let plan = self.group(pattern, &scope.apart())?;
        let slots = self.slots(possible(pattern));
        Ok(self.derive(plan, slots, scope.graph.as_ref()))
    }

    fn template(&mut self, triples: &[TriplePattern]) -> Vec<[Piece; 3]> {
        let mut labels = Vec::new();
        let mut piece = |term: &TermPattern| match term {
            TermPattern::BlankNode(node) => {
                self.makes_blank_nodes = true;
                Piece::Fresh(labels.iter().position(|known| known == node).unwrap_or_else(|| {
                    labels.push(node.clone());
                    labels.len() - 1
                }))
            }
            _ => Piece::Operand(self.operand(term)),
        };
        let pieces = |triple: &TriplePattern| {
            [&triple.subject, &triple.predicate.clone().into(), &triple.object].map(&mut piece)
        };
        triples.iter().map(pieces).collect()
    }

    /// The triples of each resource, and of every blank node that can be reached from it through blank nodes.
    fn describe(&mut self, pattern: &GraphPattern, scope: &Scope<'_>) -> Compiled<(Plan, Output)> {
        let [resource, from, link, to, subject, predicate, object] = [(); 7].map(|()| self.hidden());
        let formula = |expression, text: &str| Formula { expression, text: text.to_owned() };
        let is_blank = |position| Expression::Call(Function::IsBlank, vec![Expression::Slot(position)]);

        let slots = self.projection(pattern);
        let solutions = self.modifier(pattern, scope, None)?;
        let name =
            |&slot| Plan::Extend(Box::new(Plan::Unit), vec![(resource, formula(Expression::Slot(slot), "described"))]);
        let is_bound = formula(Expression::Bound(resource), "is bound");
        let each = Plan::Filter(Box::new(Plan::Union(slots.iter().map(name).collect())), vec![is_bound]);
        let resources = Plan::Distinct(Box::new(Plan::Optional(Box::new(solutions), Box::new(each))), vec![resource]);
        let resources = Plan::Filter(Box::new(resources), vec![formula(Expression::Bound(resource), "is bound")]);

        // If the query names all resources, no other IRI's triples are needed.
        let named = modifiers::constants(pattern);
        let subjects = || {
            let named = named.clone()?.into_iter().map(|iri| Expression::Constant(oxrdf::Term::from(iri).into()));
            let is_named = Expression::among(Expression::Slot(0), named.collect());
            Some(formula(Expression::Logic(true, vec![is_blank(0), is_named]), "the subject is blank or described"))
        };
        let links = subjects().into_iter().chain([formula(is_blank(2), "the object is blank")]).collect();
        let step = self.scan([from, link, to].map(Operand::Slot), Want::Any, links, scope);
        let triple = [subject, predicate, object].map(Operand::Slot);
        let triples = self.scan(triple.clone(), Want::Any, subjects().into_iter().collect(), scope);
        let reach = Plan::Closure(Box::new(Closure {
            ends: [resource, subject].map(Operand::Slot),
            step,
            step_ends: [from, to],
            allows_zero: true,
            allows_many: true,
            nodes: None,
        }));
        // A solution without a triple leaves the template unbound.
        let description = Plan::Optional(Box::new(reach), Box::new(triples));
        self.can_retract = true;
        Ok((
            Plan::Optional(Box::new(resources), Box::new(description)),
            Output::Triples(vec![triple.map(Piece::Operand)]),
        ))
    }

    fn finish(mut self, mut plan: Plan, output: Output) -> Compiled<Program> {
        self.checked_depth(&plan)?;
        let (leaves, scans) = self.leaves();
        let is_monotonic = !self.can_retract && !self.is_volatile;
        let (reading, may_stop_early) = reading::choose(&mut plan, scans.len(), is_monotonic);
        let Self { derived, joins, names, makes_blank_nodes, unknown_functions, .. } = self;
        Ok(Program {
            plan,
            output,
            reading,
            may_stop_early,
            leaves: leaves.into(),
            scans,
            derived,
            joins,
            names,
            makes_blank_nodes,
            unknown_functions,
        })
    }
}
