//! What a failed call means.

use std::fmt;

use krmgen_kind::call::{CallError, Code};
use krmgen_kind::hooks::{ErrorClass, Verb};
use serde_json::Value;

use super::violation::object_path;
use crate::catalog::LoadedKind;
use crate::plan::Secrets;

/// A failed call or operation, with the secrets taken out of its text, and its violations at paths of the object.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Failure {
    pub class: ErrorClass,
    pub error: CallError,
}

impl Failure {
    pub fn new(kind: &LoadedKind, verb: Verb, mut error: CallError, spec: &Value, secrets: &Secrets) -> Self {
        let default = default_class(kind, verb, &error);
        let class = kind.code.hooks().map_or(default, |hooks| hooks.classify(verb, &error, default));
        error.message = secrets.scrub(&error.message);
        for violation in &mut error.violations {
            let path = object_path(&kind.definition, spec, verb, &violation.field);
            violation.field = secrets.scrub(path.as_ref().unwrap_or(&violation.field));
            violation.description = secrets.scrub(&violation.description);
        }
        Self { class, error }
    }

    /// A call that was never sent.
    pub fn unsent(cause: impl fmt::Display) -> Self {
        Self { class: ErrorClass::Refused, error: CallError::new(Code::Internal, cause.to_string()) }
    }

    /// A reply that is of no use, though the call may have had its effect.
    pub fn unreadable(cause: impl fmt::Display) -> Self {
        let error = CallError::new(Code::Internal, format!("the service's reply cannot be read: {cause}"));
        Self { class: ErrorClass::Transient, error }
    }

    /// Whether the call may have taken effect.
    pub fn is_uncertain(&self) -> bool {
        !self.error.unsent && !matches!(self.class, ErrorClass::Absent | ErrorClass::Conflict | ErrorClass::Refused)
    }

    /// Whether the service objects to what was asked, and not to who asked or when.
    pub fn rejects_content(&self) -> bool {
        self.class == ErrorClass::Refused
            && matches!(self.error.code, Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.error)?;
        for violation in &self.error.violations {
            write!(f, "; {}: {}", violation.field, violation.description)?;
        }
        // The error of a call that had no credentials to go with has a remedy of its own.
        f.write_str(match self.error.code {
            Code::PermissionDenied => "; grant the caller that permission in the service, or pass other --credentials",
            Code::Unauthenticated if !self.error.unsent => "; pass --credentials that the service accepts",
            _ => "",
        })
    }
}

fn default_class(kind: &LoadedKind, verb: Verb, error: &CallError) -> ErrorClass {
    let declared = kind.definition.methods.absent.iter().any(|absence| {
        absence.code == error.code && absence.message.as_ref().is_none_or(|text| error.message.contains(text))
    });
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
