//! The fields that config adds to the message: how each behaves, and where its value comes from.

use krmgen_definition::{Derivation, SideRead, Text};

use super::{Draft, field_keys, lives, methods};
use crate::config::{AddedField, AddedType, OnRemove, SideReadConfig};
use crate::protos::additions::FIRST_NUMBER;
use crate::resource::requests::Purpose;
use crate::schema;
use crate::targets::Targets;

/// Gives each added field the settings that its source implies, unless `fields` has others.
pub fn imply_settings(draft: &mut Draft<'_>, _: &Targets) {
    let (message, added) = (draft.kind.message.clone(), draft.settings.added_fields.clone());
    for field in message.fields().filter(|field| field.number() >= FIRST_NUMBER && !added.contains_key(field.name())) {
        let cause = format!("another kind adds `{}` to {}", field.name(), message.name());
        draft.fail(&["addedFields"], cause, "give both kinds the same `addedFields`");
    }
    for (name, config) in added {
        if let Err((why, remedy)) = check(draft, &name, &config) {
            draft.fail(&["addedFields", &name], format!("`{name}` cannot be added: {why}"), remedy);
            continue;
        }
        let is_output = config.text.is_some() || config.last_segment_of.is_some();
        let (_, settings) = draft.behaviors.fields.0.entry(name.clone()).or_insert_with(|| (name, <_>::default()));
        settings.description = settings.description.take().or(config.description);
        settings.output_only.get_or_insert(is_output);
        settings.unreadable.get_or_insert(!is_output && config.read.is_none());
        if config.append_only {
            settings.sent_after_create = true;
            settings.sent_only_on_edit = true;
            settings.on_remove = Some(OnRemove::Keep);
        }
    }
}

fn check(draft: &Draft<'_>, name: &str, config: &AddedField) -> Result<(), (&'static str, &'static str)> {
    let is_output = config.text.is_some() || config.last_segment_of.is_some();
    let sources = [config.text.is_some(), config.last_segment_of.is_some(), config.read.is_some(), config.append_only];
    Err(match draft.kind.message.get_field_by_name(name) {
        None => (
            "it is no proto name, or the message is nested or comes from a descriptor set",
            "write it in snake_case, and put the message's source in `protos.paths`",
        ),
        Some(field) if field.number() < FIRST_NUMBER => ("the message has that field", "use another name"),
        _ if sources.into_iter().filter(|is_given| *is_given).count() > 1 => {
            ("it has several sources", "keep one of `text`, `lastSegmentOf`, `read` and `appendOnly`")
        }
        _ if is_output && config.field_type != AddedType::String => ("an output is a string", "remove `type`"),
        _ if config.append_only && config.field_type != AddedType::Strings => ("it is no list", "set `type: strings`"),
        _ => return Ok(()),
    })
}

pub fn lay_out_reads(draft: &mut Draft<'_>, _: &Targets) {
    for (field, config) in draft.settings.added_fields.clone() {
        let read = config.read.and_then(|read| side_read(draft, field, read));
        draft.kind.definition.methods.side_reads.extend(read);
    }
}

fn side_read(draft: &mut Draft<'_>, field: String, config: SideReadConfig) -> Option<SideRead> {
    let keys = ["addedFields", &field, "read"];
    let descriptor = methods::find_at(draft, &keys, &config.name)?;
    let source = field_keys::resolve_path(&descriptor.output(), &config.from, draft.place(&keys));
    let (source, own) = (draft.errors.keep(source)?, schema::resolve(&draft.kind.message, &field)?.pop()?);
    if (source.last()?.kind(), source.iter().any(prost_reflect::FieldDescriptor::is_list))
        != (own.kind(), own.is_list())
    {
        draft.fail(&keys, format!("`{}` has another type than `{field}`", config.from), "correct `from` or `type`");
    }
    let method = methods::lay_out(draft, "get", &descriptor, Purpose::Get, &config.request);
    Some(SideRead { field, method, from: config.from })
}

/// Notes in the table of rules which fields are added.
pub fn mark_fields(draft: &mut Draft<'_>, _: &Targets) {
    for (name, config) in draft.settings.added_fields.clone() {
        let keys = ["addedFields", &name];
        let text = config.text.map(Text).inspect(|text| lives::check_text(draft, &keys, text, &[]));
        draft.check_paths(&keys, &config.last_segment_of);
        if let Some(rules) = lives::rules_of(draft, &name) {
            rules.added = true;
            rules.append_only = config.append_only;
            rules.derived = text.map(Derivation::Text).or(config.last_segment_of.map(Derivation::LastSegment));
        }
    }
}
