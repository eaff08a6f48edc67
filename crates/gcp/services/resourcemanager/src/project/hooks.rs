//! See journals/resourcemanager.md.

use krmgen_kind::call::{CallError, Code};
use krmgen_kind::hooks::{self, ErrorClass, Verb};

use crate::pb;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::Project;

    /// A missing project and a missing permission get one answer. A Delete that is denied must not pass for done.
    fn classify(&self, verb: Verb, error: &CallError, default: ErrorClass) -> ErrorClass {
        if verb == Verb::Delete && error.code == Code::PermissionDenied { ErrorClass::Refused } else { default }
    }
}
