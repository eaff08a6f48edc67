//! The wrapper's handlers. This file is yours: `krmgen scaffold wrapper` keeps it.

use krmgen_component::{Assessment, IntegrationHealth, Overdue, Suspension};

use super::Object;

/// How the object stands, as the API server returned it.
pub fn health(_object: &Object) -> Assessment<IntegrationHealth> {
    IntegrationHealth::OperationPending.because("its health handler is yet to be written")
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
    let kind = krmgen_component::ObjectType::namespaced("example.com/v1", "Sample", "samples");
    let mut sample = Object::new(kind);
    sample.metadata.name = Some("sample".to_owned());
    sample.metadata.namespace = Some("default".to_owned());
    sample
}
