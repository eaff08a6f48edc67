//! Why an object cannot go ahead.

use krmgen_kind::{FieldError, NameError};

use super::{MANAGED_CONDITION, Object};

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
    /// It is only observed, and its resource differs.
    Drifted,
    Paused,
    /// Only of the conditions Managed and Adopted.
    Observed,
    /// Only of events: the controller left something as it is.
    NotApplied,
}

impl Reason {
    const OF_READY: [Self; 13] = [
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
        Self::Drifted,
        Self::Paused,
    ];

    /// What sums up an object. None if that is not one of ours.
    pub fn of(object: &Object) -> Option<Self> {
        if object.condition(MANAGED_CONDITION)["reason"] == Self::Paused.as_str() {
            return Some(Self::Paused);
        }
        let reason = object.ready()["reason"].as_str()?;
        Self::OF_READY.into_iter().find(|known| known.as_str() == reason)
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
            Self::Drifted => "Drifted",
            Self::Paused => "Paused",
            Self::Observed => "Observed",
            Self::NotApplied => "NotApplied",
        }
    }

    pub fn is_warning(self) -> bool {
        !matches!(self, Self::UpToDate | Self::Updating | Self::Deleting | Self::Deleted | Self::Paused)
    }
}

/// Something that a person, or another object, has to put right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Blocked {
    pub reason: Reason,
    pub message: String,
    /// The mistakes that `message` lists, when they lie at paths of the object.
    pub mistakes: Vec<FieldError>,
}

impl Blocked {
    pub fn new(message: impl Into<String>) -> Self {
        Self::because(Reason::UpdateFailed, message)
    }

    pub fn because(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), mistakes: Vec::new() }
    }

    pub fn at(path: impl Into<String>, message: impl Into<String>) -> Self {
        vec![FieldError { path: path.into(), message: message.into() }].into()
    }
}

impl From<Vec<FieldError>> for Blocked {
    fn from(mistakes: Vec<FieldError>) -> Self {
        let message = mistakes.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        Self { reason: Reason::UpdateFailed, message, mistakes }
    }
}

impl From<NameError> for Blocked {
    fn from(error: NameError) -> Self {
        Self::new(error.to_string())
    }
}

impl From<prost::DecodeError> for Blocked {
    fn from(error: prost::DecodeError) -> Self {
        Self::new(format!("the resource does not fit the compiled protos: {error}"))
    }
}
