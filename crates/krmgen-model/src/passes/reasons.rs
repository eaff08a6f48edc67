//! How a pass notes why it decided as it did, for `krmgen explain`.

use std::collections::BTreeMap;
use std::fmt::Display;

use krmgen_definition::Input;
use prost_reflect::{FieldDescriptor, MethodDescriptor};

use super::{Draft, field_keys};
use crate::behavior::Cause;
use crate::config::InputConfig;
use crate::explanation::{Filling, Inference, Reason, Role};
use crate::resource::requests::Inputs;
use crate::schema;
use crate::targets::Targets;

impl Draft<'_> {
    /// Records an inference. A later one on the same topic takes its place.
    pub(super) fn explain(&self, topic: impl Display, value: impl Display, because: impl Display) {
        self.explain_as(topic, value, self.evidence(because));
    }

    /// The same for what config decides at `keys`, if it has them.
    pub(super) fn explain_setting(
        &self,
        keys: &[&str],
        topic: impl Display,
        value: impl Display,
        otherwise: impl Display,
    ) {
        self.explain_as(topic, value, self.setting(keys).unwrap_or_else(|| self.evidence(otherwise)));
    }

    fn explain_as(&self, topic: impl Display, value: impl Display, reason: Reason) {
        self.record.borrow_mut().decide(Inference { topic: topic.to_string(), value: value.to_string(), reason });
    }

    pub(super) fn evidence(&self, because: impl Display) -> Reason {
        Reason { because: because.to_string(), setting: None, pass: self.pass }
    }

    /// None unless some layer of the config has `keys`.
    pub(super) fn setting(&self, keys: &[&str]) -> Option<Reason> {
        let place = self.config.layers.setting(keys)?;
        Some(Reason { setting: Some(place), ..self.evidence(format!("`{}` says so", keys.join("."))) })
    }

    /// Records why a field has a role. The first reason stands.
    pub(super) fn explain_role(&self, key: &str, role: Role, reason: impl Into<Option<Reason>>) {
        if let Some(reason) = reason.into() {
            self.record.borrow_mut().roles.entry((key.to_owned(), role)).or_insert(reason);
        }
    }

    /// Records why a field of a method's request takes `input`.
    pub(super) fn explain_input(&self, method: &str, field: &str, input: &Input, reason: Reason) {
        let filling = Filling { field: field.to_owned(), input: input.clone(), reason };
        self.record.borrow_mut().fillings.entry(method.to_owned()).or_default().push(filling);
    }

    /// The same for each field that config fills, at `keys` or wherever else it names the method.
    pub(super) fn explain_overrides(
        &self,
        keys: &[&str],
        method: &MethodDescriptor,
        overrides: &BTreeMap<String, InputConfig>,
        request: &Inputs,
    ) {
        for (field, config) in overrides {
            let place = self.config.layers.request_setting(keys, method.full_name(), field, config);
            if let Some((input, place)) = request.get(field).zip(place) {
                let reason = Reason { setting: Some(place), ..self.evidence("`request` says so") };
                self.explain_input(method.full_name(), field, input, reason);
            }
        }
    }

    /// Puts each input that has no reason down to the pass that has just run.
    pub(super) fn explain_other_inputs(&self) {
        let definition = &self.kind.definition;
        for method in definition.methods.all().chain(definition.protocol.operation.iter().map(|rules| &rules.poll)) {
            for (field, input) in &method.request {
                if self.record.borrow().filling(&method.name, field, input).is_none() {
                    self.explain_input(
                        &method.name,
                        field,
                        input,
                        self.evidence(format!("{} put it there", self.pass)),
                    );
                }
            }
        }
    }
}

/// Records what gave each field its roles, keyed as the table of rules is.
pub fn explain_fields(draft: &mut Draft<'_>, _: &Targets) {
    let (message, behaviors) = (&draft.kind.message, &draft.behaviors);
    for path in behaviors.fields.0.keys().chain(behaviors.status.0.keys()).chain(behaviors.implied.keys()) {
        if let Some(field) = schema::resolve(message, path).and_then(|mut along| along.pop()) {
            explain_field(draft, Some(path), &field);
        }
    }
    for field in field_keys::reached_fields(message) {
        explain_field(draft, None, &field);
    }
    let definition = &draft.kind.definition;
    for path in &draft.reserved {
        let because = match () {
            () if definition.identity.fields.contains_key(path) => "it holds the name, or a part of it",
            () if definition.tokens().any(|token| token == path) => "it is a concurrency token",
            () if definition.labels.as_ref().is_some_and(|labels| labels.field == *path) => "it takes metadata.labels",
            () => "the controller fills it",
        };
        draft.explain_role(path, Role::Hidden, draft.evidence(because));
    }
}

fn explain_field(draft: &Draft<'_>, path: Option<&str>, field: &FieldDescriptor) {
    if let Some((key, _)) = draft.behaviors.status.of(path, field) {
        draft.explain_role(path.unwrap_or(field.full_name()), Role::Status, draft.setting(&["status", key]));
    }
    for (role, cause) in draft.behaviors.causes(path, field) {
        let reason = match cause {
            Cause::Evidence(because) => Some(draft.evidence(because)),
            // An added field has the settings that its source implies.
            Cause::Setting(keys) => draft.setting(&keys).or_else(|| draft.setting(&["addedFields", field.name()])),
        };
        draft.explain_role(path.unwrap_or(field.full_name()), role, reason);
    }
}
