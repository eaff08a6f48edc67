//! The messages that only group a resource's fields.

use heck::ToSnakeCase;
use prost_reflect::{FieldDescriptor, MessageDescriptor};

use crate::naming;
use crate::passes::Draft;
use crate::protos::annotations;
use crate::schema::{self, nested_message};
use crate::targets::Targets;

/// Shows `spec.size` as that, and not as `spec.spec.size`.
pub fn lift_envelopes(draft: &mut Draft<'_>, _: &Targets) {
    let Some(noun) = draft.resource.plain.as_ref().map(|plain| plain.noun.to_snake_case()) else { return };
    let message = draft.kind.message.clone();
    let is_input = |path: &str, field: &FieldDescriptor| {
        !draft.behaviors.rules(Some(path), field).output_only && !draft.reserved.contains(path)
    };
    let is_lifted = |field: &FieldDescriptor| {
        let is_envelope = ["spec", "metadata", &noun, &format!("{noun}_info")].contains(&field.name());
        let is_arm = field.containing_oneof().is_some_and(|oneof| !oneof.is_synthetic());
        is_envelope
            && !is_arm
            && !field.is_list()
            && !field.is_map()
            && nested_message(field).is_some()
            && draft.behaviors.fields.of(Some(field.name()), field).is_none()
    };
    let (envelopes, others): (Vec<_>, Vec<_>) =
        message.fields().filter(|it| is_input(it.name(), it)).partition(is_lifted);
    let mut inner = Vec::new();
    for envelope in &envelopes {
        let fields = nested_message(envelope).iter().flat_map(MessageDescriptor::fields).collect::<Vec<_>>();
        inner.extend(fields.into_iter().map(|field| (format!("{}.{}", envelope.name(), field.name()), field)));
    }
    inner.retain(|(path, field)| is_input(path, field));
    let names: Vec<_> =
        others.iter().chain(inner.iter().map(|(_, field)| field)).map(|it| it.name().to_owned()).collect();
    for (path, field) in
        inner.iter().filter(|(_, field)| names.iter().filter(|name| *name == field.name()).count() == 1)
    {
        let shared = draft.behaviors.fields.0.get(field.full_name()).cloned();
        let entry = draft.behaviors.fields.0.entry(path.clone());
        let (_, config) = entry.or_insert_with(|| shared.unwrap_or_else(|| (path.clone(), <_>::default())));
        let is_reference = config.reference.is_some() || annotations::reference_type(field).is_some();
        let usual = if is_reference {
            schema::builder::reference_name(field, field.is_list(), &draft.settings.acronyms)
        } else {
            naming::krm_name(field.name(), &draft.settings.acronyms)
        };
        config.move_to.get_or_insert(config.name.clone().unwrap_or(usual));
    }
}
