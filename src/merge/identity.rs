//! Which numbered nodes are the same thing: a union-find that is closed under inverse-functional properties.
//!
//! A class of nodes lists one claim for each property that has a member as its value. When two
//! classes join, so do the subjects of their claims for the same property. Thus one pass reaches
//! the fixed point, however long the chain of consequences.

use std::io;

use crate::spill::Table;

/// The fields of a node. `PARENT` holds the distance back to it, so a new node is a root.
const PARENT: u64 = 0;
const FIRST_CLAIM: u64 = 1;
const HAS_MEMBERS: u64 = 2;
/// The fields of a claim. One that waits to be acted on has the other subject in place of its property.
const PROPERTY: u64 = 0;
const SUBJECT: u64 = 1;
const NEXT: u64 = 2;
/// A power of two, so that no node or claim lies across two pages.
const FIELDS: u64 = 4;
/// Claims lie behind the nodes, so none is here.
const NONE: u64 = 0;

pub(super) struct Identities {
    table: Table,
    free: u64,
    waiting: u64,
}

impl Identities {
    pub(super) fn new(nodes: u64, claims: u64, memory: usize) -> Self {
        Self { table: Table::new((nodes + claims) * FIELDS, memory), free: nodes * FIELDS, waiting: NONE }
    }

    /// Takes in that nothing but `subject` has this `value` for `property`.
    pub(super) fn claim(&mut self, subject: u64, property: u64, value: u64) -> io::Result<()> {
        let class = self.find(value)?;
        if let Some(other) = self.claimant(class, property)? {
            return self.join(subject, other);
        }
        let claim = self.free;
        self.free += FIELDS;
        self.table.set(claim + PROPERTY, property)?;
        self.table.set(claim + SUBJECT, subject)?;
        self.list(claim, class)
    }

    /// Takes in that two nodes are the same thing, and all that follows from it.
    pub(super) fn join(&mut self, a: u64, b: u64) -> io::Result<()> {
        self.unite(a, b)?;
        while self.waiting != NONE {
            let claim = self.waiting;
            self.waiting = self.table.get(claim + NEXT)?;
            let (a, b) = (self.table.get(claim + SUBJECT)?, self.table.get(claim + PROPERTY)?);
            self.unite(a, b)?;
        }
        Ok(())
    }

    /// The lowest node of the class, unless `node` is alone in it.
    pub(super) fn shared_class(&mut self, node: u64) -> io::Result<Option<u64>> {
        let class = self.find(node)?;
        Ok((class != node || self.table.get(node * FIELDS + HAS_MEMBERS)? != 0).then_some(class))
    }

    fn find(&mut self, mut node: u64) -> io::Result<u64> {
        loop {
            let parent = node - self.table.get(node * FIELDS + PARENT)?;
            let grandparent = parent - self.table.get(parent * FIELDS + PARENT)?;
            if parent == grandparent {
                return Ok(parent);
            }
            self.table.set(node * FIELDS + PARENT, node - grandparent)?;
            node = grandparent;
        }
    }

    fn unite(&mut self, a: u64, b: u64) -> io::Result<()> {
        let (a, b) = (self.find(a)?, self.find(b)?);
        let (kept, absorbed) = (a.min(b), a.max(b));
        if kept == absorbed {
            return Ok(());
        }
        self.table.set(kept * FIELDS + HAS_MEMBERS, 1)?;
        self.table.set(absorbed * FIELDS + PARENT, absorbed - kept)?;
        let mut claim = self.table.get(absorbed * FIELDS + FIRST_CLAIM)?;
        while claim != NONE {
            let (property, next) = (self.table.get(claim + PROPERTY)?, self.table.get(claim + NEXT)?);
            match self.claimant(kept, property)? {
                None => self.list(claim, kept)?,
                Some(other) => {
                    self.table.set(claim + PROPERTY, other)?;
                    self.table.set(claim + NEXT, std::mem::replace(&mut self.waiting, claim))?;
                }
            }
            claim = next;
        }
        Ok(())
    }

    fn claimant(&mut self, class: u64, property: u64) -> io::Result<Option<u64>> {
        let mut claim = self.table.get(class * FIELDS + FIRST_CLAIM)?;
        while claim != NONE {
            if self.table.get(claim + PROPERTY)? == property {
                return self.table.get(claim + SUBJECT).map(Some);
            }
            claim = self.table.get(claim + NEXT)?;
        }
        Ok(None)
    }

    fn list(&mut self, claim: u64, class: u64) -> io::Result<()> {
        let first = self.table.get(class * FIELDS + FIRST_CLAIM)?;
        self.table.set(claim + NEXT, first)?;
        self.table.set(class * FIELDS + FIRST_CLAIM, claim)
    }
}
