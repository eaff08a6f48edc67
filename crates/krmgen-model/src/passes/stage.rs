//! Passes with names, in stages whose order the compiler checks.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::Draft;
use crate::targets::Targets;

/// Nothing has been decided.
pub enum Fresh {}
/// The kind has its names and methods, so other kinds can refer to it.
pub enum Named {}
/// Each request and reply is laid out.
pub enum Called {}
/// The spec, the status and the rules of their fields are complete.
pub enum Shaped {}
/// The result has been held against the config.
pub enum Reviewed {}

/// One step, under the name of its function.
pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Draft<'_>, &Targets),
}

/// The passes that take a draft from one state to the next.
pub struct Stage<From, To> {
    pub passes: &'static [Pass],
    pub states: PhantomData<fn(From) -> To>,
}

/// A [`Stage`] of these functions.
macro_rules! passes {
    ($($module:ident::$function:ident),* $(,)?) => {
        Stage {
            passes: &[$(stage::Pass {
                name: concat!(stringify!($module), "::", stringify!($function)),
                run: $module::$function,
            }),*],
            states: std::marker::PhantomData,
        }
    };
}
pub(super) use passes;

/// A draft, with how far it has come.
pub struct Staged<'a, State> {
    draft: Draft<'a>,
    state: PhantomData<State>,
}

impl<'a> From<Draft<'a>> for Staged<'a, Fresh> {
    fn from(draft: Draft<'a>) -> Self {
        Self { draft, state: PhantomData }
    }
}

impl<'a, State> Staged<'a, State> {
    pub fn run<Next>(mut self, stage: &Stage<State, Next>, targets: &Targets) -> Staged<'a, Next> {
        for pass in stage.passes {
            self.step(pass.name, |draft| (pass.run)(draft, targets));
        }
        Staged { draft: self.draft, state: PhantomData }
    }

    /// Runs one pass. Those that need the other kinds fit no list, and come here directly.
    pub fn step<T>(&mut self, name: &'static str, pass: impl FnOnce(&mut Draft<'a>) -> T) -> T {
        self.draft.pass = name;
        let outcome = pass(&mut self.draft);
        self.draft.explain_other_inputs();
        outcome
    }
}

impl<'a> Staged<'a, Named> {
    /// Ends a draft whose mistakes leave the later passes nothing to work on.
    pub fn give_up(self) -> Draft<'a> {
        self.draft
    }
}

impl<'a> Staged<'a, Reviewed> {
    pub fn done(mut self) -> Draft<'a> {
        self.draft.kind.record = self.draft.record.take();
        self.draft
    }
}

impl<'a, State> Deref for Staged<'a, State> {
    type Target = Draft<'a>;

    fn deref(&self) -> &Draft<'a> {
        &self.draft
    }
}

impl<State> DerefMut for Staged<'_, State> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.draft
    }
}
