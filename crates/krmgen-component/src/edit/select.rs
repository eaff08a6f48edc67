//! Selectors of pod specs and containers.

use k8s_openapi::api::core::v1::Container;
use serde_json::Value;

use super::EditError;

const CONTAINERS: &str = "containers";
const INIT_CONTAINERS: &str = "initContainers";
pub(super) const CONTAINER_LISTS: [&str; 2] = [CONTAINERS, INIT_CONTAINERS];

/// Selects pod specs: objects outside `status` that have a list of `containers`. It is an error if there is none.
#[derive(Clone, Debug)]
pub struct Pods {
    under: String,
}

impl Pods {
    /// Every pod spec in the object.
    pub fn all() -> Self {
        Self::under("")
    }

    /// Those at or beneath a JSON pointer, such as `/spec/workers`.
    pub fn under(pointer: &str) -> Self {
        Self { under: pointer.trim_end_matches('/').to_owned() }
    }

    /// Their JSON pointers.
    pub(super) fn find(&self, object: &Value) -> Vec<String> {
        let mut found = Vec::new();
        if let Some(start) = object.pointer(&self.under) {
            search(start, &self.under, &mut found);
        }
        found
    }

    pub(super) fn require<T>(&self, wanted: &'static str, found: Vec<T>) -> Result<Vec<T>, EditError> {
        if found.is_empty() {
            let under = if self.under.is_empty() { "/" } else { &self.under };
            return Err(EditError::Nowhere { wanted, under: under.to_owned() });
        }
        Ok(found)
    }
}

fn search(value: &Value, pointer: &str, found: &mut Vec<String>) {
    match value {
        _ if pointer == "/status" => {}
        _ if value[CONTAINERS].as_array().is_some_and(|list| list.iter().all(Value::is_object)) => {
            found.push(pointer.to_owned());
        }
        Value::Object(members) => {
            for (name, member) in members {
                search(member, &format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1")), found);
            }
        }
        Value::Array(elements) => {
            for (index, element) in elements.iter().enumerate() {
                search(element, &format!("{pointer}/{index}"), found);
            }
        }
        _ => {}
    }
}

/// Selects containers, by default the ordinary ones of all pod specs. There need not be any that match.
pub struct Containers {
    pub(super) pods: Pods,
    pub(super) list: &'static str,
    pub(super) matches: Box<dyn Fn(&Container) -> bool>,
}

impl Containers {
    /// Every container of every pod spec, but for the init containers.
    pub fn all() -> Self {
        Self::matching(|_| true)
    }

    /// Those with this name.
    pub fn named(name: &str) -> Self {
        let name = name.to_owned();
        Self::matching(move |container| container.name == name)
    }

    /// Those for which `matches` holds.
    pub fn matching(matches: impl Fn(&Container) -> bool + 'static) -> Self {
        Self { pods: Pods::all(), list: CONTAINERS, matches: Box::new(matches) }
    }

    /// Looks among the init containers instead.
    pub fn init(self) -> Self {
        Self { list: INIT_CONTAINERS, ..self }
    }

    /// Looks only in these pod specs.
    pub fn of(self, pods: Pods) -> Self {
        Self { pods, ..self }
    }
}
