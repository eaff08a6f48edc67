//! What a failed call means.

use std::fmt;

use krmgen_definition::Absence;
use krmgen_kind::call::{CallError, Code};
use krmgen_kind::hooks::{ErrorClass, Verb};
use serde_json::Value;

use super::transport::rest::is_busy_reason;
use super::violation::object_path;
use crate::catalog::LoadedKind;
use crate::plan::Secrets;

/// What is kept of a service's message, so that a condition has room for the details and the advice.
const MESSAGE_BYTES: usize = 3072;

/// A failed call or operation, with the secrets taken out of its text, and its violations at paths of the object.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Failure {
    pub class: ErrorClass,
    pub error: CallError,
    /// The write that failed, at once or in its operation. None for a read or a poll.
    pub write: Option<Verb>,
    /// Whether the service had accepted the write, and its operation failed.
    pub in_operation: bool,
    /// Whether the service says that the resource or its parent is busy, or that the resource is in use.
    pub busy: bool,
}

impl Failure {
    pub fn new(kind: &LoadedKind, verb: Verb, mut error: CallError, spec: &Value, secrets: &Secrets) -> Self {
        let busy = verb != Verb::Get && says_busy(kind, &error);
        let default = match default_class(kind, verb, &error) {
            // Nothing has changed that another read would show.
            ErrorClass::Conflict if busy => ErrorClass::Refused,
            class => class,
        };
        let class = kind.code.hooks().map_or(default, |hooks| hooks.classify(verb, &error, default));
        let busy = busy && class == default && class != ErrorClass::Absent;
        error.message = secrets.scrub(&error.message);
        error.message.truncate(error.message.floor_char_boundary(MESSAGE_BYTES));
        for violation in &mut error.violations {
            let path = object_path(&kind.definition, spec, verb, &violation.field);
            violation.field = secrets.scrub(path.as_ref().unwrap_or(&violation.field));
            violation.description = secrets.scrub(&violation.description);
        }
        error.details.iter_mut().for_each(|detail| *detail = secrets.scrub(detail));
        Self { class, error, write: None, in_operation: false, busy }
    }

    pub fn of_write(self, verb: Verb) -> Self {
        Self { write: Some(verb), ..self }
    }

    /// A call that was never sent.
    pub fn unsent(cause: impl fmt::Display) -> Self {
        Self {
            class: ErrorClass::Refused,
            error: CallError::new(Code::Internal, cause.to_string()),
            write: None,
            in_operation: false,
            busy: false,
        }
    }

    /// A reply that is of no use, though the call may have had its effect.
    pub fn unreadable(cause: impl fmt::Display) -> Self {
        let error = CallError::new(Code::Internal, format!("the service's reply cannot be read: {cause}"));
        Self { class: ErrorClass::Transient, error, write: None, in_operation: false, busy: false }
    }

    /// Whether a write only has to wait for its turn.
    pub fn is_wait(&self) -> bool {
        self.busy && self.write.is_some()
    }

    /// Whether the same call is likely to succeed later, with nothing changed.
    pub fn may_pass(&self) -> bool {
        self.busy
            || matches!(self.error.code, Code::Unavailable | Code::ResourceExhausted | Code::Aborted)
            || !self.in_operation && matches!(self.class, ErrorClass::Transient | ErrorClass::Conflict)
    }

    /// Whether the call may have taken effect.
    pub fn is_uncertain(&self) -> bool {
        !self.error.unsent && !matches!(self.class, ErrorClass::Absent | ErrorClass::Conflict | ErrorClass::Refused)
    }

    /// Whether the service may still be at work on the call, since it never said how that ended.
    pub fn may_go_on(&self) -> bool {
        self.error.unanswered || matches!(self.error.code, Code::DeadlineExceeded | Code::Cancelled)
    }

    /// Whether the same call would be turned down for good, and not for want of a token or of quota.
    pub fn is_denial(&self) -> bool {
        self.rejects_content() || !self.busy && matches!(self.error.code, Code::PermissionDenied | Code::Unimplemented)
    }

    /// Whether the service objects to what was asked, and not to who asked or when.
    pub fn rejects_content(&self) -> bool {
        self.class == ErrorClass::Refused
            && !self.busy
            && matches!(self.error.code, Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.error)?;
        for violation in &self.error.violations {
            write!(f, "; {}: {}", violation.field, violation.description)?;
        }
        self.error
            .details
            .iter()
            .map(String::as_str)
            .chain(advice(&self.error).filter(|_| !self.busy))
            .try_for_each(|text| write!(f, "; {text}"))
    }
}

/// What to do about an error. Most of these reasons come with PERMISSION_DENIED, and no grant would help.
fn advice(error: &CallError) -> Option<&'static str> {
    Some(match (error.reason.as_deref().unwrap_or_default(), error.code) {
        ("SERVICE_DISABLED" | "accessNotConfigured", _) => {
            "enable the API in the project that is charged for the call, or name another with --quota-project"
        }
        ("BILLING_DISABLED" | "billingNotEnabled", _) => "enable billing in that project",
        ("USER_PROJECT_DENIED", _) => "let the caller use the quota project, or name another with --quota-project",
        ("CONSUMER_INVALID" | "CONSUMER_SUSPENDED", _) => "check that the project exists and is active",
        ("ACCESS_TOKEN_SCOPE_INSUFFICIENT", _) => "pass --credentials whose scopes cover the service",
        ("SECURITY_POLICY_VIOLATED" | "vpcServiceControls", _) => "let the call through the service perimeter",
        (_, Code::PermissionDenied) => "grant the caller that permission in the service, or pass other --credentials",
        // The error of a call that had no credentials to go with has a remedy of its own.
        (_, Code::Unauthenticated) if !error.unsent => "pass --credentials that the service accepts",
        _ => return None,
    })
}

fn is_among(error: &CallError, declared: &[Absence]) -> bool {
    declared.iter().any(|it| it.code == error.code && it.message.as_ref().is_none_or(|it| error.message.contains(it)))
}

/// Only the service's own word counts, and not that of a connection or a gateway.
fn says_busy(kind: &LoadedKind, error: &CallError) -> bool {
    let is_said = error.reason.as_deref().is_some_and(is_busy_reason) || is_among(error, &kind.definition.methods.busy);
    is_said && !error.unanswered && !error.unsent
}

fn default_class(kind: &LoadedKind, verb: Verb, error: &CallError) -> ErrorClass {
    let declared = is_among(error, &kind.definition.methods.absent);
    match error.code {
        // From a write, NOT_FOUND may be about the parent or a referent.
        code if matches!(verb, Verb::Get | Verb::Delete) && (code == Code::NotFound || declared) => ErrorClass::Absent,
        Code::AlreadyExists | Code::Aborted => ErrorClass::Conflict,
        Code::NotFound
        | Code::InvalidArgument
        | Code::PermissionDenied
        | Code::ResourceExhausted
        | Code::FailedPrecondition
        | Code::OutOfRange
        | Code::Unimplemented
        | Code::Unauthenticated => ErrorClass::Refused,
        _ => ErrorClass::Transient,
    }
}
