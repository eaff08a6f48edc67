//! The settings of a kind that stand alone: its labels, and the quirks of its service.

use std::collections::BTreeMap;

use krmgen_definition::{Absence, Labels, Mask, SoftDelete, names_a_credential};
use krmgen_kind::call::Code;
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use super::Draft;
use crate::config::{LabelsConfig, OnRemove, SoftDeleteConfig, Switch};
use crate::diagnostic::suggest;
use crate::protos::annotations::{self, Behavior};
use crate::resource::is_string_map;
use crate::schema::{self, Leaf};
use crate::targets::{self, Targets};

pub fn find_labels(draft: &mut Draft<'_>, _: &Targets) {
    let absent = "no top-level `labels`, `user_labels` or `resource_labels` is a map of strings that a client can set";
    match draft.settings.labels {
        Some(Switch::Flag(false)) => draft.explain_setting(&["labels"], "labels", "none", absent),
        _ => draft.explain("labels", "none", absent),
    }
    let Some(config) = draft.settings.labels.as_ref().map_or(Some(LabelsConfig::default()), Switch::on) else { return };
    let usual = ["labels", "user_labels", "resource_labels"];
    let found =
        usual.into_iter().find(|name| draft.kind.message.get_field_by_name(name).is_some_and(|f| is_string_map(&f)));
    let name = config.field.clone().unwrap_or_else(|| found.unwrap_or("labels").to_owned());
    let settable = |field: &FieldDescriptor| {
        !draft.behaviors.rules(Some(&name), field).output_only && !draft.behaviors.is_omitted(Some(&name), field)
    };
    let along = schema::resolve(&draft.kind.message, &name);
    let found = along.filter(|along| along.iter().all(|it| !it.is_list())).and_then(|mut along| along.pop());
    let Some(field) = found.filter(is_string_map).filter(settable) else {
        if config.field.is_some() {
            draft.fail(&["labels", "field"], format!("`{name}` is not a map of strings"), "name one that is");
        }
        return;
    };
    draft.explain_setting(&["labels", "field"], "labels", &name, "it is a top-level map of strings with a usual name");
    let first_word = draft.project.project.domain.split('.').next().unwrap_or_default();
    let labels = Labels {
        field: name.clone(),
        managed_by: config
            .managed_by
            .unwrap_or_else(|| BTreeMap::from([(format!("managed-by-{first_word}"), "true".into())])),
        key_pattern: config.key_pattern.unwrap_or_else(|| r"^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$".into()),
        value_pattern: config.value_pattern.unwrap_or_else(|| r"^[\p{Ll}\p{Lo}\p{N}_-]{0,63}$".into()),
    };
    let given = draft.settings.labels.as_ref().and_then(Switch::on).unwrap_or_default();
    for pattern in given.key_pattern.iter().chain(&given.value_pattern) {
        let checked = targets::regular_expression(pattern, &draft.place(&["labels"]));
        draft.errors.keep(checked);
    }
    if draft.behaviors.fields.of(Some(&name), &field).is_none() {
        draft.reserved.insert(name.clone());
    }
    if !config.service_keys.is_empty() || config.sent_after_create {
        let (_, settings) = draft.behaviors.fields.0.entry(name).or_default();
        settings.service_keys.extend(config.service_keys);
        settings.sent_after_create |= config.sent_after_create;
    }
    draft.kind.definition.labels = Some(labels);
}

pub fn find_update_time(draft: &mut Draft<'_>, _: &Targets) {
    let field = draft.kind.message.get_field_by_name("update_time");
    let is_time = |field: &FieldDescriptor| !field.is_list() && Leaf::of(&field.kind()) == Some(Leaf::Timestamp);
    draft.kind.definition.update_time = field.filter(is_time).map(|field| field.name().to_owned());
}

pub fn find_tombstone(draft: &mut Draft<'_>, _: &Targets) {
    let undelete = draft.kind.definition.methods.soft_delete.take().and_then(|soft| soft.undelete);
    let implied = || undelete.as_ref().map(|_| SoftDeleteConfig::default());
    let Some(config) = draft.settings.soft_delete.as_ref().map_or_else(implied, Switch::on) else { return };
    let message = draft.kind.message.clone();
    let values_of = |path: &str| {
        let kind = schema::resolve(&message, path).and_then(|mut path| path.pop()).map(|field| field.kind());
        let values = kind.as_ref().and_then(Kind::as_enum).into_iter().flat_map(prost_reflect::EnumDescriptor::values);
        values.map(|value| value.name().to_owned()).collect::<Vec<_>>()
    };
    let mut states = values_of("state");
    states.retain(|state| state.ends_with("DELETED") || state == "DELETE_REQUESTED");
    let by_flag = ["delete_time", "deleted"].into_iter().find(|name| message.get_field_by_name(name).is_some());
    let (field, values) = match (config.field, by_flag) {
        (Some(field), _) => (field, config.values),
        (None, _) if !states.is_empty() => ("state".to_owned(), states),
        (None, Some(flag)) => (flag.to_owned(), Vec::new()),
        (None, None) => {
            if draft.settings.soft_delete.is_some() {
                draft.fail(&["softDelete"], "no field is known to mark a deleted resource", "add `field:`");
            }
            return;
        }
    };
    draft.check_paths(&["softDelete", "field"], [&field]);
    let known = values_of(&field);
    for value in values.iter().filter(|value| !known.contains(value)) {
        draft.fail(&["softDelete", "values"], format!("`{field}` has no value `{value}`"), suggest(value, &known));
    }
    // What was deleted on purpose comes back only where the kind's author has thought about that.
    let undelete = undelete.filter(|_| draft.settings.methods.undelete.is_some());
    if undelete.is_some() && is_credential(&message) {
        let cause = format!("{} is a credential, and one that was revoked must not come back", message.name());
        draft.fail(&["methods", "undelete"], cause, "remove the setting");
    }
    let mark = if values.is_empty() { "is set".to_owned() } else { format!("is {}", values.join(" or ")) };
    let because = "there is an Undelete method, and this field tells of a deletion";
    draft.explain_setting(&["softDelete"], "soft delete", format!("when `{field}` {mark}"), because);
    draft.kind.definition.methods.soft_delete = Some(SoftDelete { field, values, undelete });
}

fn is_credential(message: &MessageDescriptor) -> bool {
    let endings = ["Key", "Token", "Secret", "Credential", "Credentials", "Password", "ServiceAccount"];
    let is_issued = |field: FieldDescriptor| {
        names_a_credential(field.name()) && annotations::has_behavior(&field, Behavior::OutputOnly)
    };
    endings.iter().any(|ending| message.name().ends_with(ending)) || message.fields().any(is_issued)
}

fn error(draft: &mut Draft<'_>, key: &str, code: &str, message: Option<String>) -> Option<Absence> {
    let known = Code::ALL.iter().find(|known| known.as_str() == code);
    if known.is_none() {
        let remedy = suggest(code, Code::ALL.iter().map(|code| code.as_str()));
        draft.fail(&[key], format!("`{code}` is not a status code"), remedy);
    }
    known.map(|code| Absence { code: *code, message })
}

pub fn read_quirks(draft: &mut Draft<'_>, _: &Targets) {
    let settings = draft.settings.clone();
    draft.check_paths(&["mask", "descend"], &settings.mask.descend);
    draft.check_paths(&["mask", "only"], &settings.mask.only);
    let absent = settings.absent.into_iter().filter_map(|it| error(draft, "absent", &it.code, it.message)).collect();
    let busy = settings.busy.into_iter().filter_map(|it| error(draft, "busy", &it.code, it.message)).collect();
    let definition = &mut draft.kind.definition;
    let mut mask = settings.mask;
    // A nested field that has a route needs a mask path of its own.
    for (holder, _) in settings.methods.routes.iter().flat_map(|it| &it.fields).filter_map(|it| it.rsplit_once('.')) {
        if !mask.descend.iter().any(|known| known == holder) {
            mask.descend.push(holder.to_owned());
        }
    }
    definition.methods.mask = Mask {
        camel_case: mask.camel_case,
        prefix: mask.prefix,
        names: BTreeMap::new(),
        descend: mask.descend,
        leaves: mask.leaves,
        options: mask.options,
        one_at_a_time: mask.one_at_a_time,
    };
    definition.methods.absent = absent;
    definition.methods.busy = busy;
    definition.methods.delete_needs_force = draft.settings.methods.delete_needs_force;
    definition.methods.create_grace_seconds = settings.create_grace_seconds.unwrap_or_default();
    definition.keep_removed_scalars = settings.on_remove == Some(OnRemove::Keep);
    definition.keep_removed_messages = settings.on_remove_message == Some(OnRemove::Keep);
    // There is no namespace to put the outputs of a cluster-scoped object in.
    definition.outputs = settings.outputs && !settings.crd.cluster_scoped;
    definition.legacy_controller = settings.legacy_controller;
}
