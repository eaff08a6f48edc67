//! Where a mapper is in an object, and the mistakes it has found.

use std::cell::RefCell;
use std::fmt;

use prost_reflect::DescriptorPool;

/// A value that cannot be mapped. The message never repeats the value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {message}")]
pub struct FieldError {
    /// Such as `spec.rules[0].ttl`.
    pub path: String,
    /// What is wrong there, such as `must be base64`.
    pub message: String,
}

/// A position in an object. Mappers report to it and carry on, so that all mistakes are found at once.
pub struct Scope<'a> {
    pool: &'a DescriptorPool,
    errors: &'a RefCell<Vec<FieldError>>,
    parent: Option<&'a Scope<'a>>,
    step: Step<'a>,
}

enum Step<'a> {
    Field(&'a str),
    Index(usize),
}

impl Scope<'_> {
    /// Runs `work` at `root`, and returns the mistakes that it reported.
    pub fn run(pool: &DescriptorPool, root: &str, work: &mut dyn FnMut(&Scope<'_>)) -> Result<(), Vec<FieldError>> {
        let errors = RefCell::default();
        work(&Scope { pool, errors: &errors, parent: None, step: Step::Field(root) });
        let errors = errors.into_inner();
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// The position of a field or map entry.
    pub fn field<'a>(&'a self, name: &'a str) -> Scope<'a> {
        Scope { pool: self.pool, errors: self.errors, parent: Some(self), step: Step::Field(name) }
    }

    /// The position of a list element.
    pub fn index(&self, index: usize) -> Scope<'_> {
        Scope { pool: self.pool, errors: self.errors, parent: Some(self), step: Step::Index(index) }
    }

    /// Reports that the value here cannot be mapped.
    pub fn fail(&self, message: &str) {
        self.errors.borrow_mut().push(FieldError { path: self.to_string(), message: message.to_owned() });
    }

    /// The value, or a placeholder after reporting `message`.
    pub fn require<T: Default>(&self, value: Option<T>, message: &str) -> T {
        value.unwrap_or_else(|| {
            self.fail(message);
            T::default()
        })
    }

    pub(crate) fn pool(&self) -> &DescriptorPool {
        self.pool
    }
}

impl fmt::Display for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.parent, &self.step) {
            (Some(parent), Step::Field(name)) => write!(f, "{parent}.{name}"),
            (Some(parent), Step::Index(index)) => write!(f, "{parent}[{index}]"),
            (None, Step::Field(name)) => f.write_str(name),
            (None, Step::Index(index)) => write!(f, "[{index}]"),
        }
    }
}
