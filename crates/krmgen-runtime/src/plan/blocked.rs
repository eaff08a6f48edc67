//! Why an object cannot go ahead.

use krmgen_kind::{FieldError, NameError};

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
    /// Only of events: the controller left something as it is.
    NotApplied,
}

impl Reason {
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
            Self::NotApplied => "NotApplied",
        }
    }

    pub fn is_warning(self) -> bool {
        !matches!(self, Self::UpToDate | Self::Updating | Self::Deleting | Self::Deleted)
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
