//! Why an object cannot go ahead.

use krmgen_kind::{FieldError, NameError};

use super::{Difference, Reason};

/// Something that a person, or another object, has to put right.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Blocked {
    pub reason: Reason,
    pub message: String,
    /// The mistakes that `message` lists, when they lie at paths of the object.
    pub mistakes: Vec<FieldError>,
    /// The edits that no call can make, when nothing else is wrong.
    pub immutable: Vec<Difference>,
}

impl Blocked {
    pub fn new(message: impl Into<String>) -> Self {
        Self::because(Reason::UpdateFailed, message)
    }

    pub fn because(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), mistakes: Vec::new(), immutable: Vec::new() }
    }

    pub fn at(path: impl Into<String>, message: impl Into<String>) -> Self {
        vec![FieldError { path: path.into(), message: message.into() }].into()
    }

    /// `remedy` says what can be done besides taking the edits back.
    pub fn immutable(edits: Vec<Difference>, remedy: &str) -> Self {
        let message = format!("cannot be changed once the resource exists; revert it, {remedy}");
        let mistakes = edits.iter().map(|edit| FieldError { path: edit.path.clone(), message: message.clone() });
        let blocked = Self::from(mistakes.collect::<Vec<_>>());
        Self { immutable: edits, ..blocked }
    }
}

impl From<Vec<FieldError>> for Blocked {
    fn from(mistakes: Vec<FieldError>) -> Self {
        let message = mistakes.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        Self { mistakes, ..Self::new(message) }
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
