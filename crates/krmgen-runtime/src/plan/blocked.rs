//! Why an object cannot go ahead.

use krmgen_kind::{FieldError, NameError};

use super::Reason;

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
