//! The wrapper's handlers. This file is yours: `krmgen scaffold wrapper` keeps it.

use krmgen_component::{Assessment, Overdue, Suspension, WorkloadHealth};

use super::Object;

/// How the object stands, as the API server returned it.
pub fn health(_object: &Object) -> Assessment<WorkloadHealth> {
    WorkloadHealth::Creating.because("its health handler is yet to be written")
}

/// Whether it is degraded or down once the grace period is over. With none, its health decides.
pub fn overdue(_object: &Object) -> Option<Overdue> {
    None
}

/// What becomes of the object while its component is suspended.
pub fn suspension() -> Suspension<Object> {
    Suspension::keep()
}

/// An object as you would apply it, for the wrapper's test.
#[cfg(test)]
pub fn sample() -> Object {
    let yaml = "{metadata: {name: sample, namespace: default}, spec: {}}";
    krmgen_component::from_yaml(yaml).expect("the sample must have the type's required fields")
}
