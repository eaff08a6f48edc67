//! The wrapper's handlers. This file is yours: `krmgen scaffold wrapper` keeps it.

use krmgen_component::Suspension;

use super::Object;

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
