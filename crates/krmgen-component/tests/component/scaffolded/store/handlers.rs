//! The wrapper's handlers. This file is yours: `krmgen scaffold wrapper` keeps it.

use krmgen_component::{Assessment, Overdue, Suspension, WorkloadHealth};

use super::Object;

fn is_observed(store: &Object) -> bool {
    store.status.as_ref().is_some_and(|status| Some(status.observed_generation) == store.metadata.generation)
}

pub fn health(store: &Object) -> Assessment<WorkloadHealth> {
    match (is_observed(store), &store.status) {
        (true, _) => WorkloadHealth::Healthy.into(),
        (false, Some(_)) => WorkloadHealth::Updating.into(),
        (false, None) => WorkloadHealth::Creating.into(),
    }
}

pub fn overdue(_store: &Object) -> Option<Overdue> {
    None
}

/// Scaling it down would destroy its data.
pub fn suspension() -> Suspension<Object> {
    Suspension::delete_after(|store: &mut Object| store.spec.volume_policy = Some("Retain".to_owned()), is_observed)
}

#[cfg(test)]
pub fn sample() -> Object {
    Object::new("default")
}
