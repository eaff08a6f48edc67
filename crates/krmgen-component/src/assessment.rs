//! What a health handler can answer. Each category has a type of its own.

use krmgen_kind::health::{Category, Health};

/// How a resource stands, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assessment<H> {
    /// One of the values that its category allows.
    pub health: H,
    /// For people. Keep the time out of it: each new text is a status write.
    pub message: String,
}

impl<H> From<H> for Assessment<H> {
    fn from(health: H) -> Self {
        Self { health, message: String::new() }
    }
}

impl<H: Into<Health>> Assessment<H> {
    pub(crate) fn widen(self) -> Assessment<Health> {
        Assessment { health: self.health.into(), message: self.message }
    }
}

macro_rules! part_of_health {
    ($(#[$docs:meta])* $name:ident: $($variant:ident),*) => {
        $(#[$docs])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("Reported as [`Health::", stringify!($variant), "`].")] $variant),*
        }

        impl From<$name> for Health {
            fn from(health: $name) -> Self {
                match health {
                    $($name::$variant => Self::$variant),*
                }
            }
        }
    };
}

macro_rules! answer {
    ($(#[$docs:meta])* $name:ident: $($variant:ident),*) => {
        part_of_health!($(#[$docs])* $name: $($variant),*);

        impl $name {
            /// With a message. For none, use `into`.
            pub fn because(self, message: impl Into<String>) -> Assessment<Self> {
                Assessment { health: self, message: message.into() }
            }
        }
    };
}

answer! {
    /// The health of a [`Static`](crate::Static) resource.
    StaticHealth: Healthy, Creating
}
answer! {
    /// The health of a [`Workload`](crate::Workload).
    WorkloadHealth: Healthy, Creating, Updating, Scaling, Failing
}
answer! {
    /// The health of a [`Task`](crate::Task).
    TaskHealth: Completed, TaskRunning, TaskPending, TaskFailing
}
answer! {
    /// The health of an [`Integration`](crate::Integration).
    IntegrationHealth: Operational, OperationPending, OperationFailing
}
part_of_health! {
    /// What a resource comes to that has not converged within its grace period: it works in part, or not at all.
    Overdue: Degraded, Down
}

/// The three states that every category has, each under a name of its own.
pub(crate) struct Words {
    pub converged: Health,
    pub pending: Health,
    pub failing: Health,
}

impl Words {
    pub fn of(category: Category) -> Self {
        let (converged, pending, failing) = match category {
            Category::Static | Category::Workload => (Health::Healthy, Health::Creating, Health::Failing),
            Category::Task => (Health::Completed, Health::TaskPending, Health::TaskFailing),
            Category::Integration => (Health::Operational, Health::OperationPending, Health::OperationFailing),
        };
        Self { converged, pending, failing }
    }
}
