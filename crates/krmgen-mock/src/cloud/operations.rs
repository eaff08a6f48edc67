//! Long-running operations. No timer runs: those that are due finish whenever the cloud is next looked at.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use tonic::Status;

use super::operation_type;
use super::store::{Change, Key, ResourceId, Store};
use crate::faults::Injected;
use crate::response::{Operation, rpc_status};

/// How long an operation that nobody polls takes.
const UNPOLLED: Duration = Duration::from_secs(1);

struct Record {
    id: ResourceId,
    /// How it looks once finished.
    outcome: Operation,
    /// None once finished.
    change: Option<Change>,
    /// Set for a slow one, which no poll hurries.
    duration: Option<Duration>,
    unfinished_polls: u32,
    expired: bool,
}

#[derive(Default)]
pub struct Operations {
    records: HashMap<String, Record>,
    /// The unfinished operation of each resource that has one.
    running: BTreeMap<Key, String>,
    /// When each is to finish, unless it has by then.
    due: BTreeSet<(Instant, String)>,
    /// How many operations each name has had.
    counts: HashMap<String, u32>,
    held: bool,
}

impl Operations {
    /// Returns the operation's name.
    pub fn start(&mut self, id: &ResourceId, change: Change, mut outcome: Operation, faults: &Injected) -> String {
        let count = self.counts.entry(id.name.to_string()).or_default();
        *count += 1;
        let name = operation_type::name(id, *count);
        outcome.name.clone_from(&name);
        if let Some(error) = faults.first(|fault| Some(fault.error(fault.operation_code?))) {
            outcome.error = Some(rpc_status(&error));
            outcome.response = None;
        }
        let record = Record {
            id: id.clone(),
            outcome,
            change: Some(change),
            duration: faults.first(|fault| fault.operation_duration),
            unfinished_polls: faults.first(|fault| fault.operation_polls).unwrap_or_default(),
            expired: faults.iter().any(|fault| fault.operation_expired),
        };
        self.due.extend(Instant::now().checked_add(record.duration.unwrap_or(UNPOLLED)).map(|at| (at, name.clone())));
        self.running.insert(id.key(), name.clone());
        self.records.insert(name.clone(), record);
        name
    }

    pub fn running_on(&self, id: &ResourceId) -> Option<&str> {
        self.running.get(&id.key()).map(String::as_str)
    }

    /// The name and resource of the operation that a poll means. A bare name may come as the end of a longer one.
    pub fn find<'a>(&self, given: &'a str) -> Option<(&'a str, &ResourceId)> {
        let names = [given, given.rsplit('/').next()?];
        names.into_iter().find_map(|name| Some((name, &self.records.get(name)?.id)))
    }

    /// Whether no poll can end it yet.
    pub fn is_slow(&self, given: &str) -> bool {
        let record = self.find(given).and_then(|(name, _)| self.records.get(name));
        record.is_some_and(|record| record.change.is_some() && (self.held || record.duration.is_some()))
    }

    /// The operation as it stands, and its resource.
    pub fn peek(&self, name: &str) -> Result<(ResourceId, Operation), Status> {
        let record = self.records.get(name).ok_or_else(|| not_found(name))?;
        let outcome = record.outcome.clone();
        let done = record.change.is_none() && record.unfinished_polls == 0;
        Ok((record.id.clone(), if done { outcome } else { Operation { done, error: None, response: None, ..outcome } }))
    }

    pub fn poll(&mut self, name: &str, store: &mut Store) -> Result<(ResourceId, Operation), Status> {
        let record = self.records.get(name).ok_or_else(|| not_found(name))?;
        let expired = record.expired;
        if !self.held && record.duration.is_none() && record.unfinished_polls == 0 {
            self.finish(name, store);
        }
        let operation = self.peek(name);
        if let Some(record) = self.records.get_mut(name) {
            record.unfinished_polls = record.unfinished_polls.saturating_sub(1);
        }
        if expired { Err(not_found(name)) } else { operation }
    }

    pub fn finish_due(&mut self, store: &mut Store) {
        let now = Instant::now();
        while !self.held
            && self.due.first().is_some_and(|(at, _)| *at <= now)
            && let Some((_, name)) = self.due.pop_first()
        {
            self.finish(&name, store);
        }
    }

    pub fn hold(&mut self) {
        self.held = true;
    }

    pub fn release(&mut self, store: &mut Store) {
        self.held = false;
        for name in self.running.values().cloned().collect::<Vec<_>>() {
            self.finish(&name, store);
        }
    }

    fn finish(&mut self, name: &str, store: &mut Store) {
        let Some(record) = self.records.get_mut(name) else { return };
        let Some(change) = record.change.take() else { return };
        self.running.remove(&record.id.key());
        match record.outcome.error {
            Some(_) => store.abandon(&record.id, &change),
            None => store.commit(&record.id, change),
        }
    }
}

pub fn not_found(name: &str) -> Status {
    Status::not_found(format!("the operation {name} was not found"))
}
