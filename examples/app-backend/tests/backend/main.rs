//! The example's tests.

mod life;
mod manifests;

use serde_json::Value;

fn documents(yaml: &str) -> Vec<Value> {
    krmgen_yaml::parse(yaml).unwrap().into_iter().map(|document| document.value).collect()
}

/// The namespace, and the backend.
fn sample() -> [Value; 2] {
    documents(include_str!("../../config/backend.yaml")).try_into().unwrap()
}
