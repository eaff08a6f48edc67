//! What a service's answer to a write or a poll means for the lifecycle.

use krmgen_definition::{IdSource, Identity};
use krmgen_kind::ResourceName;
use krmgen_kind::call::Code;
use krmgen_kind::hooks::ErrorClass;

use crate::cloud::{Failure, Progress};
use crate::lifecycle::{Binding, Creating, Name, Outcome, Refusal};
use crate::plan::assigned_name;

pub fn outcome(identity: &Identity, binding: &Binding, answer: &Result<Progress, Failure>) -> Outcome {
    match answer {
        Ok(Progress::Done(stated)) => match (binding, stated) {
            (Binding::Creating(creating), Some(stated)) => Outcome::Succeeded(made(identity, creating, &stated.name)),
            _ => Outcome::Succeeded(None),
        },
        Ok(Progress::Pending(operation)) => Outcome::Running(operation.clone()),
        Ok(Progress::Failed(failure)) => Outcome::Failed(refusal(failure)),
        Ok(Progress::Expired) => Outcome::Expired,
        Err(failure) if !failure.is_uncertain() => Outcome::Refused(refusal(failure)),
        Err(failure) if failure.may_go_on() => Outcome::Unanswered,
        Err(_) => Outcome::Uncertain,
    }
}

/// The name of what the reply calls `stated`, unless that is the one that was asked for.
fn made(identity: &Identity, creating: &Creating, stated: &str) -> Option<Name> {
    let Some(asked) = &creating.name else {
        return assigned_name(identity, creating.parent.as_deref(), stated).map(|name| name.to_string());
    };
    let asked =
        identity.parse(asked).ok().filter(|asked| identity.id == IdSource::Client && !asked.has_id_of(stated))?;
    let made = assigned_name(identity, asked.parent().as_ref().map(ResourceName::as_str), stated);
    Some(made.map_or_else(|| stated.to_owned(), |made| made.to_string()))
}

fn refusal(failure: &Failure) -> Refusal {
    match failure.class {
        ErrorClass::Absent => Refusal::Absent,
        ErrorClass::Conflict => Refusal::Conflict,
        _ if failure.busy => Refusal::Other,
        _ if failure.error.code == Code::InvalidArgument => Refusal::Invalid,
        _ if failure.is_denial() => Refusal::Denied,
        _ => Refusal::Other,
    }
}
