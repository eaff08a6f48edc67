//! What the passes note as they decide.

use std::collections::BTreeMap;

use krmgen_definition::Input;
use serde::Serialize;

use crate::diagnostic::Place;

/// Why something is as it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Reason {
    pub because: String,
    /// Where config says so. None for what was inferred.
    pub setting: Option<Place>,
    /// The pass that noted it.
    pub pass: &'static str,
}

/// One decision about a kind as a whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Inference {
    pub topic: String,
    pub value: String,
    #[serde(flatten)]
    pub reason: Reason,
}

/// What a field is for, or how it behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Spec,
    Status,
    /// In neither the spec nor the status.
    Hidden,
    Immutable,
    Secret,
    /// A plain field that is kept out of plans, errors and status.
    Redacted,
    Unreadable,
    Reference,
}

/// Why a field of a request takes an input.
#[derive(Clone, Debug)]
pub(crate) struct Filling {
    pub field: String,
    pub input: Input,
    pub reason: Reason,
}

/// All the reasons of one kind.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    pub inferences: Vec<Inference>,
    /// By the method's full name. Several routes may share a method, so a field can have several.
    pub fillings: BTreeMap<String, Vec<Filling>>,
    /// By proto path, by a field's full name, or by `spec.…` or `status.…` for a field that is not in the message.
    pub roles: BTreeMap<(String, Role), Reason>,
}

impl Record {
    /// A later decision on a topic takes the place of the earlier one.
    pub fn decide(&mut self, inference: Inference) {
        match self.inferences.iter_mut().find(|earlier| earlier.topic == inference.topic) {
            Some(earlier) => *earlier = inference,
            None => self.inferences.push(inference),
        }
    }

    pub fn filling(&self, method: &str, field: &str, input: &Input) -> Option<&Reason> {
        let filling = self.fillings.get(method)?.iter().rfind(|it| it.field == field && it.input == *input);
        filling.map(|it| &it.reason)
    }

    /// The reason under the first of `keys` that has one.
    pub fn role(&self, keys: &[&str], role: Role) -> Option<&Reason> {
        keys.iter().find_map(|key| self.roles.get(&((*key).to_owned(), role)))
    }
}
