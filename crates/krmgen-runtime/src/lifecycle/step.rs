//! What to do next.

use super::binding::{Binding, Bound, Creating, Name, Operation, Verb};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Find this out, and put the answer in `Seen`. No question changes anything in the service.
    Ask(Question),
    /// Take this binding. It needs no call.
    Become(Binding),
    Write(Write),
    /// End the pass, and come back soon.
    Wait(Wait),
    /// End the pass until a person, or another object, puts this right.
    Block(Obstacle),
    /// End the pass with the error of the last call.
    Fail,
    Done(Ending),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// What does the spec ask for?
    Resolve,
    /// Where does the spec put the resource? This needs fewer of its referents.
    Locate,
    /// Does another object hold this name?
    Claim(Name),
    Consent,
    /// Has an earlier object of this name left its resource behind on purpose?
    Abandoned,
    /// Is the CRD being deleted?
    Crd,
    /// Which objects name this resource, lie under it, or refer to its object?
    Holders(Vec<Name>),
    Poll(Operation),
    /// Which resources under this parent, or else beside the bound one, have the marker or the unique key?
    Search(Option<Name>),
    /// Read the resource and plan. With no name, only plan.
    Get(Option<Name>),
}

/// Each but a delete has the binding that must be stored before it is sent.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Write {
    /// It has a request id only if it repeats an earlier create.
    Create(Creating),
    Undelete(Bound),
    Update(Bound),
    Delete(Name),
    /// The Delete that makes way for a new resource.
    Replace(Bound),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Wait {
    Operation,
    /// A create may still land, or reads may not show its resource yet.
    Create,
    /// A delete has ended, and reads still show the resource.
    Delete,
    Holders(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// The record cannot be read.
    Record,
    Spec,
    /// The planner has said why.
    Plan,
    DeletionPolicy,
    Owned {
        name: Name,
        owner: String,
    },
    NeverAdopt(Name),
    /// Adopting the resource would change it.
    NeedsConsent(Name),
    /// Each of these could be the object's.
    Ambiguous(Vec<Name>),
    /// These have the unique key, and were made for another object.
    KeyTaken(Vec<Name>),
    /// A create may have succeeded, and nothing can show its id. It may be one of these.
    OutcomeUnknown(Vec<Name>),
    /// The object was Ready, and nothing says which id its resource has.
    IdLost,
    Misnamed(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// The resource is as the spec says. The others came of a create that landed after it had been sent again.
    Synced { duplicates: Vec<Name> },
    /// The resource has been read for an object that only observes it.
    Compared,
    /// The object may go.
    Released(Fate),
}

/// What became of the resource of an object that is deleted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Fate {
    NeverHad,
    Deleted {
        duplicates: Vec<Name>,
    },
    /// Two reads did not find it, and the service turned down its Delete.
    NotFound,
    Kept(Kept),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kept {
    Observed,
    Abandoned,
    Adopted,
    /// It is this object's, or another's.
    Owned(Option<String>),
    CrdGoing,
    NoDelete,
    NeedsForce,
    /// Nothing shows for certain which resource is the object's.
    Unsure,
}

impl Write {
    pub fn verb(&self) -> Verb {
        match self {
            Self::Create(_) => Verb::Create,
            Self::Undelete(_) => Verb::Undelete,
            Self::Update(_) => Verb::Update,
            Self::Delete(_) | Self::Replace(_) => Verb::Delete,
        }
    }
}
