//! Lets proptest draw messages and shrink them. Shrinking removes fields and elements, so limits keep holding.

use std::cell::RefCell;
use std::{fmt, vec};

use proptest::prelude::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use prost_reflect::{DynamicMessage, ReflectMessage, Value};

use super::plan::{Plan, Route};
use super::{generate, well_known};

const ENTROPY_WORDS: usize = 256;

/// First a message for each route, then wholly random ones.
pub(super) struct Messages<'a> {
    plan: &'a Plan,
    routes: RefCell<vec::IntoIter<Route>>,
}

impl<'a> Messages<'a> {
    pub(super) fn new(plan: &'a Plan, routes: Vec<Route>) -> Self {
        Self { plan, routes: RefCell::new(routes.into_iter()) }
    }
}

impl fmt::Debug for Messages<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Messages").finish_non_exhaustive()
    }
}

impl Strategy for Messages<'_> {
    type Tree = Shrinking;
    type Value = DynamicMessage;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut entropy = Vec::new();
        for _ in 0..ENTROPY_WORDS {
            entropy.extend_from_slice(&any::<u64>().new_tree(runner)?.current().to_le_bytes());
        }
        let route = self.routes.borrow_mut().next().unwrap_or_default();
        let message = generate::message(self.plan, &route, &entropy).map_err(|error| error.to_string())?;
        Ok(Shrinking { failing: None, current: message, kept: 0 })
    }
}

/// Tries each removal in turn, and keeps those after which the message still fails.
pub(super) struct Shrinking {
    failing: Option<DynamicMessage>,
    current: DynamicMessage,
    /// How many removals made the failure go away.
    kept: usize,
}

impl Shrinking {
    fn try_next(&mut self) -> bool {
        let Some(failing) = &self.failing else { return false };
        self.current = failing.clone();
        remove_from_message(&mut self.current, &mut { self.kept })
    }
}

impl ValueTree for Shrinking {
    type Value = DynamicMessage;

    fn current(&self) -> DynamicMessage {
        self.current.clone()
    }

    fn simplify(&mut self) -> bool {
        self.failing = Some(self.current.clone());
        self.try_next()
    }

    fn complicate(&mut self) -> bool {
        self.kept += 1;
        self.try_next()
    }
}

/// Counts one candidate off. True for the one to remove.
fn is_due(skip: &mut usize) -> bool {
    let due = *skip == 0;
    *skip = skip.saturating_sub(1);
    due
}

/// Removes the field, element or entry that comes after `skip` others, outermost first. False if there is none.
fn remove_from_message(message: &mut DynamicMessage, skip: &mut usize) -> bool {
    let fields: Vec<_> = message.fields().map(|(field, _)| field).collect();
    fields.iter().any(|field| {
        if is_due(skip) {
            message.clear_field(field);
            return true;
        }
        remove_from_value(message.get_field_mut(field), skip)
    })
}

fn remove_from_value(value: &mut Value, skip: &mut usize) -> bool {
    match value {
        Value::Message(message) => !well_known::is_special(&message.descriptor()) && remove_from_message(message, skip),
        Value::List(list) => (0..list.len()).any(|index| {
            if is_due(skip) {
                list.remove(index);
                return true;
            }
            remove_from_value(&mut list[index], skip)
        }),
        Value::Map(map) => {
            let mut keys: Vec<_> = map.keys().cloned().collect();
            keys.sort();
            keys.iter().any(|key| {
                if is_due(skip) {
                    return map.remove(key).is_some();
                }
                map.get_mut(key).is_some_and(|entry| remove_from_value(entry, skip))
            })
        }
        _ => false,
    }
}
