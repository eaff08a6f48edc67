//! The `${names}` in a fixture, which keep it apart from the others.

use std::time::SystemTime;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Failure;

const MOCK_LOCATION: &str = "test-location1";

pub(super) struct Placeholders {
    pub id: String,
    pub namespace: String,
    /// The containers and the location. A real service has those that the environment names.
    places: Vec<(&'static str, Option<String>)>,
}

impl Placeholders {
    /// The same in every run.
    pub fn for_mock(test: &str) -> Self {
        let id = id(test);
        // Thirteen digits, so that none is taken for a number that the mock made up.
        let number = |salt: &str| 10_u64.pow(12) + hash(&format!("{salt}{test}")) % 10_u64.pow(12);
        let places = [
            ("project", format!("project-{id}")),
            ("folder", number("folder").to_string()),
            ("organization", number("organization").to_string()),
            ("location", MOCK_LOCATION.to_owned()),
        ];
        Self::new(id, places.map(|(name, value)| (name, Some(value))))
    }

    /// A real service remembers earlier runs, so the id is new.
    pub fn for_real_service(test: &str) -> Self {
        let given = |name| (name, std::env::var(variable(name)).ok().filter(|value| !value.is_empty()));
        let id = id(&format!("{test} {:?} {}", SystemTime::now(), std::process::id()));
        Self::new(id, ["project", "folder", "organization", "location"].map(given))
    }

    fn new(id: String, places: [(&'static str, Option<String>); 4]) -> Self {
        Self { namespace: format!("fixture-{id}"), id, places: places.into() }
    }

    /// The id is last, since other values hold it.
    fn all(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let places = self.places.iter().map(|(name, value)| (*name, value.as_deref()));
        places.chain([("namespace", Some(self.namespace.as_str())), ("id", Some(self.id.as_str()))])
    }

    pub fn get(&self, name: &str) -> Result<&str, Failure> {
        let value = self.all().find_map(|(known, value)| value.filter(|_| known == name));
        value.ok_or_else(|| Failure::Check(format!("the fixture needs a {name}; set {}", variable(name))))
    }

    /// Fills them in, in every string. Any other `${text}` stays.
    pub fn fill(&self, value: &mut Value) -> Result<(), Failure> {
        match value {
            Value::String(text) if text.contains("${") => {
                for (name, _) in self.all() {
                    let placeholder = format!("${{{name}}}");
                    if text.contains(&placeholder) {
                        *text = text.replace(&placeholder, self.get(name)?);
                    }
                }
                Ok(())
            }
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.fill(item)),
            Value::Object(members) => members.values_mut().try_for_each(|member| self.fill(member)),
            _ => Ok(()),
        }
    }

    /// Puts them back.
    pub fn restore(&self, text: &str) -> String {
        let known = self.all().filter_map(|(name, value)| Some((name, value?)));
        known.fold(text.to_owned(), |text, (name, value)| text.replace(value, &format!("${{{name}}}")))
    }

    /// Whether a resource name holds a value that only this fixture has.
    pub fn are_in(&self, name: &str) -> bool {
        self.all().any(|(placeholder, value)| placeholder != "location" && value.is_some_and(|v| name.contains(v)))
    }
}

fn variable(name: &str) -> String {
    format!("KRMGEN_E2E_{}", name.to_uppercase())
}

fn hash(text: &str) -> u64 {
    Sha256::digest(text).iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(*byte))
}

/// Starts with a letter, as most ids must.
fn id(seed: &str) -> String {
    format!("x{:09x}", hash(seed) >> 28)
}
