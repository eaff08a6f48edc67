//! Faults to inject into calls.

mod file;
mod schedule;

use std::collections::BTreeMap;
use std::time::Duration;

pub use file::{FaultsError, Mistake};
use krmgen_kind::call::Code;
pub(crate) use schedule::{Injected, Schedule};

/// Faults, in order. Each that matches a call applies, up to the first that fails it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Faults {
    /// Decides the faults that have a probability.
    pub seed: u64,
    pub faults: Vec<Fault>,
}

impl<List: IntoIterator<Item = Fault>> From<List> for Faults {
    fn from(faults: List) -> Self {
        Self { seed: 0, faults: faults.into_iter().collect() }
    }
}

/// Which calls to disturb, and how.
///
/// ```
/// # use krmgen_mock::{Code, Fault};
/// let lost_reply = Fault { code: Some(Code::Unavailable), after_commit: true, ..Fault::once("CreateBook") };
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fault {
    /// The method's short or full name, where `*` matches any text. None matches all.
    pub method: Option<String>,
    /// The call's [`name`](crate::Call::name), where `*` matches any text. None matches all.
    pub name: Option<String>,
    /// How many matching calls to let through first.
    pub skip: u32,
    /// How many calls to disturb. None has no limit.
    pub count: Option<u32>,
    /// From 0 to 1. None is certain.
    pub probability: Option<f64>,

    /// Fails the call.
    pub code: Option<Code>,
    /// The text for `code` and `operation_code`.
    pub message: Option<String>,
    /// A retry hint to go with `code`.
    pub retry_after: Option<Duration>,
    /// Request fields, and what is wrong with each, to go with `code`.
    pub violations: BTreeMap<String, String>,
    pub delay: Option<Duration>,
    /// Never answers.
    pub hang: bool,
    /// Closes the connection, and with it any other call on it.
    pub drop_connection: bool,
    /// Carries out the call before `code`, `delay`, `hang` or `drop_connection` strikes.
    pub after_commit: bool,

    /// The operation that the call starts fails, and changes nothing.
    pub operation_code: Option<Code>,
    /// It takes this long, however it is polled.
    pub operation_duration: Option<Duration>,
    /// This many polls find it unfinished.
    pub operation_polls: Option<u32>,
    /// It does its work, but polls find no such operation.
    pub operation_expired: bool,

    /// This many reads miss the resource that the call creates.
    pub stale_reads: Option<u32>,
    /// The most that a page of a List holds.
    pub page_size: Option<usize>,
    /// An empty page comes before each real one.
    pub empty_pages: bool,
    /// Proto paths, and the proto JSON that a create or update stores there whatever was sent.
    pub rewrite: BTreeMap<String, serde_json::Value>,
    /// Proto paths that a create or update accepts and does not store.
    pub ignore: Vec<String>,
}

impl Fault {
    /// Matches every call of `method`.
    pub fn on(method: &str) -> Self {
        Self { method: Some(method.to_owned()), ..Self::default() }
    }

    /// Matches the next call of `method`.
    pub fn once(method: &str) -> Self {
        Self { count: Some(1), ..Self::on(method) }
    }

    pub(crate) fn text(&self) -> String {
        self.message.clone().unwrap_or_else(|| "a fault injected by the mock".to_owned())
    }

    pub(crate) fn fails_call(&self) -> bool {
        self.code.is_some() || self.hang || self.drop_connection
    }
}
