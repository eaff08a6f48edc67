//! One object of a component, and how it is handled.

use krmgen_kind::health::{Category, Health};

use crate::cell::CellId;
use crate::mutation::{Change, Declaration};
use crate::{Assessment, Cause, Cell, Cells, Input, Mutation, Object, Overdue, Suspension};

/// Whether a resource, and those after it, may go ahead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Guard {
    /// They go ahead.
    Open,
    /// With what it waits for.
    Blocked(String),
}

/// What the absence of a read-only resource does to those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhenAbsent {
    /// They wait until it exists.
    Block,
    /// They go ahead. It counts as pending, unless it is auxiliary.
    Continue,
}

type Check = Box<dyn Fn(&Cells) -> Result<Guard, Cause> + Send + Sync>;
type Fill<K> = Box<dyn Fn(&K, &mut Cells) + Send + Sync>;

/// An object as it should be, wrapped for a component. The `wrap` of a category's trait makes one.
pub struct Resource<K> {
    pub(crate) settings: Settings,
    pub(crate) typed: Typed<K>,
}

/// The half of a resource that is the same for every kind.
pub(crate) struct Settings {
    pub category: Category,
    pub read_only: Option<WhenAbsent>,
    pub auxiliary: bool,
    pub never_pruned: bool,
    pub guards: Vec<Check>,
    pub guard_reads: Vec<CellId>,
    pub mutations: Vec<Declaration>,
    pub fills: Vec<CellId>,
}

pub(crate) struct Typed<K> {
    pub object: K,
    pub behaviour: Behaviour<K>,
    pub suspension: Suspension<K>,
    /// Whether a `TaskFailing` is the task's end, and not a failure to start it.
    pub has_failed: fn(&K) -> bool,
    /// One for each of the settings' `mutations`.
    pub changes: Vec<Change<K>>,
    pub fills: Vec<Fill<K>>,
}

pub(crate) struct Behaviour<K> {
    pub health: fn(&K) -> Assessment<Health>,
    pub overdue: fn(&K) -> Option<Overdue>,
}

impl<K: Object> Resource<K> {
    pub(crate) fn new(object: K, category: Category, behaviour: Behaviour<K>, suspension: Suspension<K>) -> Self {
        let settings = Settings {
            category,
            read_only: None,
            auxiliary: false,
            never_pruned: false,
            guards: Vec::new(),
            guard_reads: Vec::new(),
            mutations: Vec::new(),
            fills: Vec::new(),
        };
        let typed =
            Typed { object, behaviour, suspension, has_failed: |_| true, changes: Vec::new(), fills: Vec::new() };
        Self { settings, typed }
    }

    /// It is read, and never written, owned or suspended. Only the object's name and namespace matter.
    pub fn read_only(mut self, when_absent: WhenAbsent) -> Self {
        self.settings.read_only = Some(when_absent);
        self
    }

    /// Its health is left out of the condition.
    pub fn auxiliary(mut self) -> Self {
        self.settings.auxiliary = true;
        self
    }

    /// Once its component no longer declares it, it stays until its owner goes.
    pub fn never_pruned(mut self) -> Self {
        self.settings.never_pruned = true;
        self
    }

    /// Adds a mutation, to run after those added so far.
    pub fn mutation(mut self, mutation: Mutation<K>) -> Self {
        self.settings.mutations.push(mutation.declaration);
        self.typed.changes.push(mutation.change);
        self
    }

    /// Adds a guard, which can block this resource and those after it. So does an empty cell that it requires.
    pub fn guard<I: Input>(mut self, input: I, check: impl Fn(I::Value) -> Guard + Send + Sync + 'static) -> Self {
        self.settings.guard_reads.extend(input.cells());
        self.settings.guards.push(Box::new(move |cells| input.read(cells).map(&check)));
        self
    }

    /// Fills `cell` from the object as the API server returned it, whatever its health. With none, it stays empty.
    pub fn fills<T: Clone + Send + Sync + 'static>(
        mut self,
        cell: Cell<T>,
        extract: impl Fn(&K) -> Option<T> + Send + Sync + 'static,
    ) -> Self {
        self.settings.fills.push(cell.id());
        self.typed.fills.push(Box::new(move |object, cells| {
            if let Some(value) = extract(object) {
                cells.fill(cell, value);
            }
        }));
        self
    }

    /// Replaces the suspension that its wrapper has.
    pub fn suspension(mut self, suspension: Suspension<K>) -> Self {
        self.typed.suspension = suspension;
        self
    }

    /// What its health handler says of `object`.
    pub fn assess(&self, object: &K) -> Assessment<Health> {
        (self.typed.behaviour.health)(object)
    }
}
