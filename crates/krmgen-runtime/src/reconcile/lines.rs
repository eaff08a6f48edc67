//! The objects that wait for room in the budget of their service and project. Each costs a key here, and no worker.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::queue::Priority;
use crate::cloud::transport::{Account, Limit, Ticket, Urgency};
use crate::k8s::ObjectKey;
use crate::lock;

/// The number keeps equals in order of arrival.
type Position = (Urgency, u64);

struct Line {
    account: Arc<Account>,
    waiting: BTreeMap<Position, Waiting>,
}

pub struct Waiting {
    pub key: ObjectKey,
    pub priority: Priority,
    pub shares_calls: bool,
}

#[derive(Default)]
struct State {
    /// The next to be served is in front.
    lines: VecDeque<Line>,
    positions: HashMap<ObjectKey, Position>,
    arrivals: u64,
}

#[derive(Default)]
pub struct Lines(Mutex<State>);

impl Lines {
    /// For a key that is in no line.
    pub fn join(&self, account: &Arc<Account>, urgency: Urgency, waiting: Waiting) {
        let state = &mut *lock(&self.0);
        state.arrivals += 1;
        let position = (urgency, state.arrivals);
        state.positions.insert(waiting.key.clone(), position);
        match state.lines.iter_mut().find(|line| Arc::ptr_eq(&line.account, account)) {
            Some(line) => drop(line.waiting.insert(position, waiting)),
            None => state.lines.push_back(Line { account: Arc::clone(account), waiting: [(position, waiting)].into() }),
        }
    }

    pub fn leave(&self, key: &ObjectKey) {
        let state = &mut *lock(&self.0);
        if let Some(position) = state.positions.remove(key) {
            state.lines.retain_mut(|line| line.waiting.remove(&position).is_none() || !line.waiting.is_empty());
        }
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).lines.is_empty()
    }

    /// The first of the next line that has room. Fails with the earliest time at which one will, if any is known.
    pub fn admit(&self) -> Result<(Waiting, Ticket), Option<Instant>> {
        let (state, mut earliest) = (&mut *lock(&self.0), None::<Instant>);
        for _ in 0..state.lines.len() {
            state.lines.rotate_left(1);
            let Some(Line { account, waiting }) = state.lines.back_mut() else { break };
            let Some(first) = waiting.first_entry() else { continue };
            match account.enter(first.key().0, first.get().shares_calls) {
                Ok(ticket) => {
                    let first = first.remove();
                    state.lines.pop_back_if(|line| line.waiting.is_empty());
                    state.positions.remove(&first.key);
                    if state.lines.is_empty() {
                        state.positions = HashMap::new();
                    }
                    return Ok((first, ticket));
                }
                Err(hold) => earliest = earliest.into_iter().chain(hold.until).min(),
            }
        }
        Err(earliest)
    }

    /// How many wait in each line, and for what. With no limit, it is for their turn.
    pub fn lengths(&self) -> Vec<(Arc<Account>, Option<Limit>, usize)> {
        let length = |Line { account, waiting }: &Line| {
            let ((urgency, _), _) = waiting.first_key_value()?;
            let limit = account.room(*urgency, Instant::now()).err().map(|hold| hold.limit);
            Some((Arc::clone(account), limit, waiting.len()))
        };
        lock(&self.0).lines.iter().filter_map(length).collect()
    }
}

#[cfg(test)]
mod tests {
    use krmgen_definition::Endpoint;

    use super::*;
    use crate::cloud::transport::Budget;

    #[test]
    fn lines_take_turns_and_in_each_changes_go_first() {
        let (budget, lines) = (Budget::new(2000, None, 8), Lines::default());
        let (change, routine) = (Urgency::Change, Urgency::Routine);
        for (name, urgency) in [("a1", routine), ("a2", change), ("a3", change), ("b1", routine), ("c1", change)] {
            let account = budget.account(&Endpoint { host: Some(name[..1].into()), ..Endpoint::default() }, None);
            let waiting = Waiting { key: ObjectKey::namespace(name), priority: Priority::Changed, shares_calls: false };
            lines.join(&account, urgency, waiting);
        }
        lines.leave(&ObjectKey::namespace("c1"));
        let admitted = std::iter::from_fn(|| lines.admit().ok()).map(|(waiting, _)| waiting.key.name.clone());
        assert_eq!(admitted.collect::<Vec<_>>(), ["a2", "b1", "a3", "a1"]);
        assert!(lines.is_empty());
    }
}
