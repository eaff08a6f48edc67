//! The types and reasons of our conditions and events.

use crate::k8s::{Condition, Object};

/// False while an object is observed or paused.
pub const MANAGED_CONDITION: &str = "Managed";
/// True for an object that took over a resource, and false for one that has only observed it.
pub const ADOPTED_CONDITION: &str = "Adopted";
/// Unknown while a create may have made a resource whose name the object does not have.
pub const CREATED_CONDITION: &str = "Created";
/// False while something that the object asks for is not sent.
pub const APPLIED_CONDITION: &str = "Applied";
/// False while a plan waits for approval. Its reason is what the plan does, and its message the plan's digest.
pub const APPROVED_CONDITION: &str = "Approved";
/// True while the controller is at work on the object. Flux and Config Sync read it, through kstatus.
pub const RECONCILING_CONDITION: &str = "Reconciling";
/// True while the object needs a person. kstatus reads it too.
pub const STALLED_CONDITION: &str = "Stalled";

/// What a GitOps tool should make of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Done,
    /// It will get further by itself.
    Busy,
    /// Something is wrong that waiting will not mend.
    Stalled,
    /// Someone has asked for it to wait.
    Held,
}

/// The reasons of the Ready condition and of events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    UpToDate,
    Updating,
    UpdateFailed,
    Deleting,
    Deleted,
    DeleteFailed,
    DependencyNotFound,
    DependencyNotReady,
    DependencyInvalid,
    /// The resource is another object's, or may not be adopted.
    ManagementConflict,
    /// The Secret or ConfigMap for its outputs cannot be written.
    OutputFailed,
    /// The resource is as the spec says, and reports that it has failed.
    ResourceFailed,
    /// A create landed after it had been sent again.
    DuplicateFound,
    /// It is only observed, and its resource differs.
    Drifted,
    Paused,
    AwaitingApproval,
    /// Only of the conditions Managed and Adopted.
    Observed,
    /// Only of the condition Adopted, and of events.
    Adopted,
    /// Only of the condition Created.
    OutcomeUnknown,
    /// Only of the condition Applied, and of events: the controller left something as it is.
    NotApplied,
    /// Only of events: an object has gone, and its resource has not, though nobody asked for that.
    ResourceKept,
}

impl Reason {
    pub const OF_READY: [Self; 16] = [
        Self::UpToDate,
        Self::Updating,
        Self::UpdateFailed,
        Self::Deleting,
        Self::Deleted,
        Self::DeleteFailed,
        Self::DependencyNotFound,
        Self::DependencyNotReady,
        Self::DependencyInvalid,
        Self::ManagementConflict,
        Self::OutputFailed,
        Self::ResourceFailed,
        Self::DuplicateFound,
        Self::Drifted,
        Self::Paused,
        Self::AwaitingApproval,
    ];

    /// What sums up an object. None if that is not one of ours.
    pub fn of(object: &Object) -> Option<Self> {
        if Self::Paused.is_of(object.condition(MANAGED_CONDITION)) {
            return Some(Self::Paused);
        }
        let reason = object.ready()?.reason;
        Self::OF_READY.into_iter().find(|known| known.as_str() == reason)
    }

    pub fn is_of(self, condition: Option<Condition<'_>>) -> bool {
        condition.is_some_and(|condition| condition.reason == self.as_str())
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::UpToDate => "UpToDate",
            Self::Updating => "Updating",
            Self::UpdateFailed => "UpdateFailed",
            Self::Deleting => "Deleting",
            Self::Deleted => "Deleted",
            Self::DeleteFailed => "DeleteFailed",
            Self::DependencyNotFound => "DependencyNotFound",
            Self::DependencyNotReady => "DependencyNotReady",
            Self::DependencyInvalid => "DependencyInvalid",
            Self::ManagementConflict => "ManagementConflict",
            Self::OutputFailed => "OutputFailed",
            Self::ResourceFailed => "ResourceFailed",
            Self::DuplicateFound => "DuplicateFound",
            Self::Adopted => "Adopted",
            Self::OutcomeUnknown => "OutcomeUnknown",
            Self::ResourceKept => "ResourceKept",
            Self::Drifted => "Drifted",
            Self::Paused => "Paused",
            Self::AwaitingApproval => "AwaitingApproval",
            Self::Observed => "Observed",
            Self::NotApplied => "NotApplied",
        }
    }

    /// A failed call is `Stalled` here. Only its error can tell that it may pass.
    pub fn progress(self) -> Progress {
        match self {
            Self::UpToDate
            | Self::Deleted
            | Self::Observed
            | Self::Adopted
            | Self::OutcomeUnknown
            | Self::NotApplied
            | Self::ResourceKept => Progress::Done,
            // A missing referent is often applied a moment later, in the same sync.
            Self::Updating | Self::Deleting | Self::DependencyNotFound | Self::DependencyNotReady => Progress::Busy,
            Self::UpdateFailed
            | Self::DeleteFailed
            | Self::DependencyInvalid
            | Self::ManagementConflict
            | Self::OutputFailed
            | Self::ResourceFailed
            | Self::DuplicateFound
            | Self::Drifted => Progress::Stalled,
            Self::Paused | Self::AwaitingApproval => Progress::Held,
        }
    }

    pub fn is_warning(self) -> bool {
        use Reason::{Adopted, AwaitingApproval, Deleted, Deleting, Paused, UpToDate, Updating};
        !matches!(self, UpToDate | Updating | Deleting | Deleted | Paused | Adopted | AwaitingApproval)
    }
}
