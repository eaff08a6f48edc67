//! The reasons of a component's condition, and their priority.

use std::fmt;

use krmgen_kind::health::Health;

/// How a component stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The worst health among its resources.
    Health(Health),
    /// A resource waits for a guard, a cell or an object, and so do those after it.
    Blocked,
    /// The component is suspended, and some resource has yet to come to rest.
    Suspending,
    /// The component is suspended, and all its resources are at rest.
    Suspended,
    /// The pass failed.
    Error,
}

impl Reason {
    /// Whether a condition with this reason is true.
    pub fn is_converged(self) -> bool {
        matches!(self, Self::Health(health) if health.is_converged())
    }

    /// Worse is greater. A block says more than the progress that it waits for, and less than a failure.
    pub(crate) fn priority(self) -> (u8, Option<Health>) {
        match self {
            Self::Health(health) if health <= Health::Creating => (0, Some(health)),
            Self::Blocked => (1, None),
            Self::Health(health) => (2, Some(health)),
            Self::Suspended => (3, None),
            Self::Suspending => (4, None),
            Self::Error => (5, None),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Health(health) => fmt::Display::fmt(health, f),
            other => fmt::Debug::fmt(other, f),
        }
    }
}
