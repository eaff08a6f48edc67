//! How an object is tied to its resource.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The name of a resource.
pub type Name = String;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Binding {
    /// The object has no resource.
    #[default]
    Unbound,
    /// Its record is damaged, is too new or contradicts its status, so nothing is known.
    Unreadable,
    /// It has only looked at a resource, and has no right to it.
    Observing { name: Option<Name> },
    /// Its record was written under another UID. That is a restore if the spec agrees, and otherwise a copy.
    Restored(Box<Binding>),
    /// It was Ready before we had a record of it, and has yet to be compared with its resource.
    Inherited(Inherited),
    /// A create may have been sent, and its resource has not been read yet.
    Creating(Creating),
    /// The service ignored the id that it was given, and made this instead.
    Misnamed { made: Name },
    /// The resource is the object's.
    Bound(Bound),
}

/// How a resource came to be an object's, which decides whether it goes with the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Created,
    Adopted,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inherited {
    /// None where the CRD has no place for it. The spec then gives it, for as long as that is not edited.
    pub name: Option<Name>,
    /// The generation at which it was Ready.
    pub generation: i64,
    pub origin: Origin,
    /// False if it was Ready under us, and its record is lost.
    pub from_another_controller: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Creating {
    /// None while the service has yet to tell the id that it assigned.
    pub name: Option<Name>,
    /// Where to search, while there is no name.
    pub parent: Option<Name>,
    /// None when the create must not be sent again under the same id.
    pub request_id: Option<String>,
    /// The object's generation when it was first sent.
    pub generation: i64,
    /// When it was first sent. This only limits replays, so a wrong clock stalls nothing.
    pub since: Timestamp,
    pub stage: Stage,
    /// Set if the object had a resource of this name before, which the read that found none may have missed.
    pub earlier: Option<Origin>,
    /// Whether a create before this one got no answer, and may still land or may have landed unseen.
    pub resent: bool,
    /// After this time on the steady clock, no create that was sent can begin to take effect.
    pub lands_by: Duration,
}

/// How far a create is known to have come.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Its outcome is unknown.
    Sent,
    /// The operation of this name is under way.
    Running(String),
    /// With the name in the reply, if that has another id than was asked for.
    Succeeded { made: Option<Name> },
    /// Its operation failed or was forgotten, and may have left a resource.
    Ended,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub name: Name,
    /// The name as the service spells it, if that has a project's number for its id or the reverse.
    pub alias: Option<Name>,
    pub origin: Origin,
    pub operation: Option<Operation>,
    /// Set if a create or a grant with no answer is unaccounted for, to the time on the steady clock by which it would show.
    pub stray: Option<Duration>,
    pub replacing: Option<Replacing>,
}

/// How far the deletion has come that makes way for a new resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Replacing {
    /// A Delete may have been sent. After this time on the steady clock, none can begin to take effect.
    Deleting(Duration),
    /// The resource is gone, and the service has yet to assign the next one's id.
    Deleted,
}

/// A long-running operation that is under way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub name: String,
    pub verb: Verb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Verb {
    Create,
    Undelete,
    Update,
    Delete,
}

impl Bound {
    pub fn new(name: &str, origin: Origin) -> Self {
        Self { name: name.to_owned(), alias: None, origin, operation: None, stray: None, replacing: None }
    }

    /// When the last Delete of a replacement has landed, if it is going to.
    pub fn delete_lands_by(&self) -> Option<Duration> {
        if let Some(Replacing::Deleting(time)) = self.replacing { Some(time) } else { None }
    }
}

impl Binding {
    /// The resource that the object is tied to, with or without a right to it.
    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::Unbound | Self::Unreadable | Self::Restored(_) => None,
            Self::Observing { name }
            | Self::Inherited(Inherited { name, .. })
            | Self::Creating(Creating { name, .. }) => name.as_ref(),
            Self::Misnamed { made: name } | Self::Bound(Bound { name, .. }) => Some(name),
        }
    }

    /// The resource that the object holds against other objects, in each spelling.
    pub fn claims(&self) -> impl Iterator<Item = &Name> {
        // What a restored object held must not go to another before its own pass.
        let held = if let Self::Restored(binding) = self { binding } else { self };
        let alias = if let Self::Bound(bound) = held { bound.alias.as_ref() } else { None };
        held.name().filter(|_| !matches!(held, Self::Observing { .. })).into_iter().chain(alias)
    }

    /// Whether the object must not go before its resource has been dealt with.
    pub fn needs_finalizer(&self) -> bool {
        matches!(self, Self::Creating(_)) || self.claims().next().is_some()
    }

    /// Whether a create may have made a resource that we cannot name.
    pub fn is_name_unknown(&self) -> bool {
        matches!(self, Self::Creating(Creating { name: None, .. }))
    }

    /// Whether status too must tell of the write before it is sent, since `kubectl replace` drops the annotation, and
    /// no read would show that the write may still land.
    pub fn must_be_announced(&self) -> bool {
        self.is_name_unknown() || matches!(self, Self::Bound(bound) if bound.delete_lands_by().is_some())
    }

    pub fn is_replacing(&self) -> bool {
        matches!(self, Self::Bound(Bound { replacing: Some(_), .. }))
    }

    pub fn origin(&self) -> Option<Origin> {
        match self {
            Self::Inherited(Inherited { origin, .. }) | Self::Bound(Bound { origin, .. }) => Some(*origin),
            Self::Creating(creating) => creating.earlier,
            _ => None,
        }
    }

    pub fn operation(&self) -> Option<Operation> {
        match self {
            Self::Creating(Creating { stage: Stage::Running(name), .. }) => {
                Some(Operation { name: name.clone(), verb: Verb::Create })
            }
            Self::Bound(bound) => bound.operation.clone(),
            _ => None,
        }
    }

    /// The time on the steady clock that this binding waits for, which no record can hold.
    pub fn deadline(&self) -> Option<Duration> {
        match self {
            Self::Creating(creating) => Some(creating.lands_by),
            Self::Bound(bound) => bound.stray.max(bound.delete_lands_by()),
            Self::Restored(binding) => binding.deadline(),
            _ => None,
        }
    }
}
