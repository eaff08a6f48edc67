//! Whether a resource works, by its own account.

use krmgen_kind::health::{Category, Health};
use krmgen_kind::hooks::Context;
use prost_reflect::DynamicMessage;

use crate::catalog::LoadedKind;
use crate::{hooks, message};

pub struct Checkup {
    /// None for a state that says nothing known.
    pub health: Option<Health>,
    pub message: String,
}

impl Checkup {
    /// None for a kind that is ready once it exists.
    pub fn of(kind: &LoadedKind, context: Context<'_>, actual: &DynamicMessage) -> Option<Self> {
        let stated = Self::stated(kind, actual);
        let default = stated.as_ref().and_then(|stated| stated.health);
        match hooks::health(kind, context, actual, default) {
            health if health == default => stated,
            health => Some(Self { health, message: "The kind's hook says so".to_owned() }),
        }
    }

    fn stated(kind: &LoadedKind, actual: &DynamicMessage) -> Option<Self> {
        let rules = kind.definition.health.as_ref()?;
        let (converged, changing) = match rules.category {
            Category::Integration => (Health::Operational, Health::OperationPending),
            Category::Task => (Health::Completed, Health::TaskRunning),
            Category::Workload | Category::Static => (Health::Healthy, Health::Updating),
        };
        let (health, message) = match rules.field.as_ref().map(|field| message::text(actual, field)) {
            Some(Some(state)) => (rules.states.get(&state).copied(), format!("The service reports {state}")),
            Some(None) => (None, "The service reports no state".to_owned()),
            None => (Some(converged), "The service has nothing under way".to_owned()),
        };
        let is_set = |field: &String| message::text(actual, field).as_deref() == Some("true");
        Some(if health.is_none_or(Health::is_converged) && rules.reconciling.as_ref().is_some_and(is_set) {
            Self { health: Some(changing), message: "The service is reconciling it".to_owned() }
        } else {
            Self { health, message }
        })
    }

    /// While the operation that creates it is under way.
    pub fn creating(kind: &LoadedKind) -> Option<Self> {
        let health = match kind.definition.health.as_ref()?.category {
            Category::Integration => Health::OperationPending,
            Category::Task => Health::TaskPending,
            Category::Workload | Category::Static => Health::Creating,
        };
        Some(Self { health: Some(health), message: "It is being created".to_owned() })
    }

    /// While an operation changes it. Only a workload has a word for that.
    pub fn updating(kind: &LoadedKind) -> Option<Self> {
        kind.definition.health.as_ref().filter(|rules| rules.category == Category::Workload)?;
        Some(Self { health: Some(Health::Updating), message: "It is being updated".to_owned() })
    }

    /// Whether it may soon be otherwise, with nobody doing anything.
    pub fn is_converging(&self) -> bool {
        self.health
            .is_some_and(|health| !health.is_converged() && !matches!(health, Health::TaskFailing | Health::Down))
    }
}
