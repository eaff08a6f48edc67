//! Stand-ins for the values that only a create will tell. They are digits, which pass for an id, a name or a number.

use std::sync::{LazyLock, Mutex};

use krmgen_definition::Identity;
use krmgen_kind::ResourceName;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::k8s::ObjectKey;
use crate::lock;

const START: &str = "867530911235";
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!(r"{START}(\d{{6}})")).expect("it is valid"));

/// The objects that have a stand-in, in the order of their numbers.
#[derive(Default)]
pub struct Unknowns(Mutex<Vec<ObjectKey>>);

pub fn has_unknown(text: &str) -> bool {
    text.contains(START)
}

impl Unknowns {
    pub fn value_of(&self, key: &ObjectKey) -> String {
        let mut keys = lock(&self.0);
        let index = keys.iter().position(|known| known == key).unwrap_or(keys.len());
        if index == keys.len() {
            keys.push(key.clone());
        }
        format!("{START}{index:06}")
    }

    /// A name under `parent` whose id the service has yet to assign.
    pub fn name_of(&self, key: &ObjectKey, identity: &Identity, parent: Option<&ResourceName>) -> Option<String> {
        let (value, patterns) = (self.value_of(key), identity.forms.iter().map(|form| &form.pattern));
        let mut fitting =
            patterns.filter(|it| parent.is_none_or(|parent| it.parent().as_ref() == Some(parent.pattern())));
        let variable = |name: &str| parent.and_then(|parent| parent.get(name)).or(Some(&value));
        fitting.find_map(|pattern| Some(pattern.format(variable).ok()?.to_string()))
    }

    /// Puts words in place of each stand-in, and notes whose it is.
    pub fn mark(&self, text: &mut String, owners: &mut Vec<String>) {
        if !has_unknown(text) {
            return;
        }
        let keys = lock(&self.0);
        let words = STAND_IN.replace_all(text, |found: &Captures<'_>| {
            let key = found[1].parse().ok().and_then(|index: usize| keys.get(index)).map(ToString::to_string);
            let Some(key) = key else { return found[0].to_owned() };
            owners.extend((!owners.contains(&key)).then_some(key));
            "(known after apply)".to_owned()
        });
        *text = words.into_owned();
    }

    pub fn mark_json(&self, value: &mut Value, owners: &mut Vec<String>) {
        match value {
            Value::String(text) => self.mark(text, owners),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mark_json(item, owners)),
            Value::Object(members) => members.values_mut().for_each(|member| self.mark_json(member, owners)),
            _ => {}
        }
    }
}
