//! Faults to inject into calls.

mod file;
mod schedule;

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

pub use file::{FaultsError, Mistake};
use krmgen_kind::call::Code;
pub(crate) use schedule::{Injected, Schedule};
use tonic::Status;
use tonic_types::{ErrorDetails, StatusExt};

/// Faults, in order. Each that matches a call applies, up to the first that fails it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Faults {
    /// Decides the faults that have a probability.
    pub seed: u64,
    /// Each that matches a call applies, in order, up to the first that fails it.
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
    /// Lets this many matching calls through for each service and project, and refuses the rest as Google does.
    pub rate_limit: Option<RateLimit>,

    /// Fails the call.
    pub code: Option<Code>,
    /// The text for `code` and `operation_code`. The details below go with either, too.
    pub message: Option<String>,
    /// A retry hint to go with `code`.
    pub retry_after: Option<Duration>,
    /// Request fields, and what is wrong with each, to go with `code`.
    pub violations: BTreeMap<String, String>,
    /// The reason of an `ErrorInfo` to go with `code`, such as `SERVICE_DISABLED`.
    pub reason: Option<String>,
    /// The metadata of that `ErrorInfo`.
    pub metadata: BTreeMap<String, String>,
    /// The subjects of a `PreconditionFailure`, and what is wrong with each, to go with `code`.
    pub preconditions: BTreeMap<String, String>,
    /// The subjects of a `QuotaFailure`, and the limit that each has met, to go with `code`.
    pub quotas: BTreeMap<String, String>,
    /// The URLs of a `Help`, and what each leads to, to go with `code`.
    pub help: BTreeMap<String, String>,
    /// Waits so long, then carries out the call even if the client has gone.
    pub delay: Option<Duration>,
    /// Never answers.
    pub hang: bool,
    /// Closes the connection, and with it any other call on it.
    pub drop_connection: bool,
    /// Carries out the call before `code`, `delay`, `hang` or `drop_connection` strikes.
    pub after_commit: bool,
    /// Spoils the reply to a call over HTTP. The call itself is carried out, or fails, as it would have.
    pub http_reply: Option<HttpReply>,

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

/// A quota of calls, which is renewed at the end of each period.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RateLimit {
    /// How many are accepted in a period.
    pub calls: u32,
    /// The period.
    pub per: Duration,
}

/// What a proxy or a broken server might make of a reply. What is not given stays as it was.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct HttpReply {
    /// Replaces the HTTP status.
    pub status: Option<u16>,
    /// Headers to add or replace.
    pub headers: BTreeMap<String, String>,
    /// Replaces the body.
    pub body: Option<String>,
    /// Adds spaces to the body until it has this many bytes.
    pub pad_to: Option<usize>,
    /// Announces the whole body, sends half of it, and breaks off.
    pub truncate: bool,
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

    /// The refusal of a call over the rate limit. What the fault itself says of the error goes first.
    fn over_limit(&self, RateLimit { calls, per }: RateLimit, (service, project): (&str, &str)) -> Self {
        let mut fault = self.clone();
        fault.code.get_or_insert(Code::ResourceExhausted);
        fault.message.get_or_insert(format!("{project} has used its quota of {calls} calls in {per:?} at {service}"));
        if self.code.is_none() && self.reason.is_none() {
            fault.reason = Some("RATE_LIMIT_EXCEEDED".to_owned());
            let metadata = [("consumer", project), ("service", service)];
            fault.metadata.extend(metadata.map(|(key, value)| (key.to_owned(), value.to_owned())));
        }
        fault
    }

    fn text(&self) -> String {
        self.message.clone().unwrap_or_else(|| "a fault injected by the mock".to_owned())
    }

    /// The error with this code, and with the fault's text and details.
    pub(crate) fn error(&self, code: Code) -> Status {
        let mut details = self.retry_after.map(|delay| ErrorDetails::with_retry_info(Some(delay))).unwrap_or_default();
        if let Some(reason) = &self.reason {
            details.set_error_info(
                reason,
                "mock.example.com",
                self.metadata.clone().into_iter().collect::<HashMap<_, _>>(),
            );
        }
        for (field, description) in &self.violations {
            details.add_bad_request_violation(field, description);
        }
        for (subject, description) in &self.preconditions {
            details.add_precondition_failure_violation("STATE", subject, description);
        }
        for (subject, description) in &self.quotas {
            details.add_quota_failure_violation(subject, description);
        }
        for (url, description) in &self.help {
            details.add_help_link(description, url);
        }
        Status::with_error_details((code as i32).into(), self.text(), details)
    }

    pub(crate) fn fails_call(&self) -> bool {
        self.code.is_some() || self.hang || self.drop_connection
    }
}
