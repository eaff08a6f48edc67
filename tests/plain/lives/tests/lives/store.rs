//! What a server remembers, and the checks that all of them make.

use std::collections::BTreeMap;

use serde_json::Value;
use tonic::Status;

#[derive(Default)]
pub struct Store {
    /// The resources, by id.
    pub rows: BTreeMap<String, Value>,
    pub calls: Vec<Call>,
    /// While this is set, each new operation fails with it.
    pub trouble: Option<&'static str>,
    operations: BTreeMap<String, Operation>,
    issued: u32,
}

#[derive(Debug)]
pub struct Call {
    pub method: String,
    pub refusal: Option<Status>,
}

impl Call {
    pub fn is_read(&self) -> bool {
        ["Get", "Describe", "List"].iter().any(|verb| self.method.starts_with(verb))
    }
}

/// A write that takes effect at its second poll.
struct Operation {
    target: String,
    /// None deletes it.
    row: Option<Value>,
    polls: u32,
    failure: Option<&'static str>,
}

impl Store {
    /// An id that no client could guess from its object: 7001, then 7002.
    pub fn new_id(&mut self) -> String {
        self.issued += 1;
        (7000 + self.issued).to_string()
    }

    pub fn get(&self, id: &str) -> Result<Value, Status> {
        require(!id.is_empty(), "the id is empty")?;
        self.rows.get(id).cloned().ok_or_else(|| Status::not_found(id))
    }

    /// Two rows from `token` on, and the token of the next page.
    pub fn page(&self, token: &str) -> (Vec<&Value>, Option<&String>) {
        let mut rest = self.rows.range(token.to_owned()..);
        (rest.by_ref().take(2).map(|(_, row)| row).collect(), rest.next().map(|(id, _)| id))
    }

    pub fn insert(&mut self, id: &str, row: Value) -> Result<Value, Status> {
        if self.rows.contains_key(id) { Err(Status::already_exists(id)) } else { self.put(id, row) }
    }

    pub fn replace(&mut self, id: &str, row: Value) -> Result<Value, Status> {
        self.get(id)?;
        self.put(id, row)
    }

    pub fn put(&mut self, id: &str, row: Value) -> Result<Value, Status> {
        require(!id.is_empty(), "the id is empty")?;
        self.rows.insert(id.to_owned(), row.clone());
        Ok(row)
    }

    pub fn remove(&mut self, id: &str) -> Result<Value, Status> {
        self.rows.remove(id).map(|_| serde_json::json!({})).ok_or_else(|| Status::not_found(id))
    }

    /// Whether this is the first operation on its resource.
    pub fn creates(&self, id: &str) -> bool {
        let target = &self.operations[id].target;
        self.operations.iter().find(|(_, other)| other.target == *target).is_some_and(|(first, _)| first == id)
    }

    /// Starts an operation, and returns its id.
    pub fn begin(&mut self, target: &str, row: Option<Value>) -> Result<String, Status> {
        if self.operations.values().any(|other| other.target == target && other.polls < 2) {
            return Err(Status::failed_precondition("another operation is under way"));
        }
        if row.is_none() {
            self.get(target)?;
        }
        let id = format!("op-{:03}", self.operations.len());
        self.operations
            .insert(id.clone(), Operation { target: target.to_owned(), row, polls: 0, failure: self.trouble });
        Ok(id)
    }

    pub fn poll(&mut self, id: &str) -> Result<String, Status> {
        let operation = self.operations.get_mut(id).ok_or_else(|| Status::invalid_argument("no such operation"))?;
        operation.polls += 1;
        if operation.polls == 2 && operation.failure.is_none() {
            match operation.row.take() {
                Some(row) => self.rows.insert(operation.target.clone(), row),
                None => self.rows.remove(&operation.target),
            };
        }
        Ok(id.to_owned())
    }

    /// The id of an operation's resource, whether the operation has ended, and why it failed if it has.
    pub fn progress(&self, id: &str) -> (&str, bool, Option<&str>) {
        let Operation { target, polls, failure, .. } = &self.operations[id];
        (target, *polls >= 2, failure.filter(|_| *polls >= 2))
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn require(holds: bool, otherwise: &str) -> Result<(), Status> {
    if holds { Ok(()) } else { Err(Status::invalid_argument(otherwise)) }
}

/// The version after `stored`, if that is the one that was sent.
pub fn next_version(stored: &Value, sent: &Value) -> Result<Value, Status> {
    if stored != sent {
        return Err(Status::aborted(format!("the version is {stored}, and not {sent}")));
    }
    Ok((text(stored).parse::<u32>().unwrap() + 1).to_string().into())
}

/// The paths of a request's mask, in camel case. It must have some, and only those `allowed`.
pub fn mask<'a>(request: &'a Value, allowed: &[&str]) -> Result<Vec<&'a str>, Status> {
    let paths: Vec<_> = text(&request["update_mask"]).split(',').collect();
    require(paths.iter().all(|path| allowed.contains(path)), &format!("the mask is {paths:?}"))?;
    Ok(paths)
}

/// `row` with those fields of `source` that the request's mask names.
pub fn patched(mut row: Value, source: &Value, request: &Value, allowed: &[&str]) -> Result<Value, Status> {
    for path in mask(request, allowed)? {
        row[path] = source[path].clone();
    }
    Ok(row)
}
