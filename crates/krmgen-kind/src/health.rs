//! Whether a thing works, as opposed to whether its spec was applied. Generated kinds and components share these words.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The type of the condition in which a generated kind reports its [`Health`].
pub const CONDITION: &str = "Healthy";

/// What sort of life a resource has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Category {
    /// Ready once it exists.
    #[default]
    Static,
    /// Runs for as long as it exists.
    Workload,
    /// Runs to an end.
    Task,
    /// Waits on something outside.
    Integration,
}

/// How a resource stands. Worse is greater, so the worst of several is their `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Health {
    /// A task has run to its end.
    Completed,
    /// An integration is in place and works.
    Operational,
    /// It works, as its spec asks.
    Healthy,
    /// A task has started and not yet ended.
    TaskRunning,
    /// A workload is changing its number of replicas.
    Scaling,
    /// A change of its spec is being rolled out.
    Updating,
    /// A task has not started yet.
    TaskPending,
    /// An integration waits for the system behind it.
    OperationPending,
    /// It is coming up for the first time.
    Creating,
    /// The system behind an integration reports a failure.
    OperationFailing,
    /// A task has failed, or keeps failing.
    TaskFailing,
    /// A workload reports a failure.
    Failing,
    /// It has not converged within its grace period, and works in part.
    Degraded,
    /// It has not converged within its grace period, and does not work.
    Down,
}

impl Health {
    /// Every value, from the best to the worst.
    pub const ALL: [Self; 14] = [
        Self::Completed,
        Self::Operational,
        Self::Healthy,
        Self::TaskRunning,
        Self::Scaling,
        Self::Updating,
        Self::TaskPending,
        Self::OperationPending,
        Self::Creating,
        Self::OperationFailing,
        Self::TaskFailing,
        Self::Failing,
        Self::Degraded,
        Self::Down,
    ];

    /// From the reason of a condition.
    pub fn parse(reason: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|health| health.to_string() == reason)
    }

    /// Whether a condition with this reason is true.
    pub fn is_converged(self) -> bool {
        self <= Self::Healthy
    }

    /// None for what any category can come to.
    pub fn category(self) -> Option<Category> {
        match self {
            Self::Healthy | Self::Creating | Self::Updating | Self::Scaling | Self::Failing => Some(Category::Workload),
            Self::Completed | Self::TaskRunning | Self::TaskPending | Self::TaskFailing => Some(Category::Task),
            Self::Operational | Self::OperationPending | Self::OperationFailing => Some(Category::Integration),
            Self::Degraded | Self::Down => None,
        }
    }

    /// What it comes to once the grace period is over, where nothing better is known. A task may run for as long as it
    /// likes, and one that has failed stays so.
    pub fn overdue(self) -> Self {
        match self {
            Self::Scaling | Self::Updating => Self::Degraded,
            Self::Creating | Self::Failing | Self::TaskPending | Self::OperationPending | Self::OperationFailing => {
                Self::Down
            }
            other => other,
        }
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
