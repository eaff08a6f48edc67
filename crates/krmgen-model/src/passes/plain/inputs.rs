//! The fields that a write takes, and that the resource lacks.

use krmgen_definition::Derivation;
use prost_reflect::{DescriptorPool, FieldDescriptor, MessageDescriptor};

use super::DEEPEST;
use crate::behavior::is_secret;
use crate::config::{KindConfig, LabelsConfig, Switch};
use crate::diagnostic::{Diagnostic, Place};
use crate::naming;
use crate::passes::Draft;
use crate::protos::additions::is_inferred;
use crate::protos::copying::copy_fields;
use crate::resource::plain::{Added, counterpart};
use crate::resource::{Resource, is_string, is_string_map};
use crate::schema::{self, nested_message};
use crate::targets::Targets;

/// The pool with each field that a write takes, and that its resource needs to hold, added to that resource.
pub fn with_inputs(kinds: &[KindConfig], pool: &DescriptorPool) -> Result<DescriptorPool, Diagnostic> {
    let wanted = kinds.iter().filter(|kind| kind.settings.part.is_none()).filter_map(|kind| {
        let resource = Resource::with(&pool.get_message_by_name(&kind.message)?, &kind.settings);
        Some((resource.message.clone(), inputs_of(&resource, kind)))
    });
    let wanted =
        wanted.flat_map(|(message, added)| added.into_iter().map(move |it| (message.clone(), it.name, it.source)));
    copy_fields(pool, wanted).map_err(|cause| {
        Place::default().says(
            format!("the fields of a request cannot be added to its resource: {cause}"),
            "set `convention: named`",
        )
    })
}

/// Under any convention, a secret among the options must be a field of the resource to be treated as one.
fn inputs_of(resource: &Resource, kind: &KindConfig) -> Vec<Added> {
    if let Some(plain) = &resource.plain {
        return plain.added.clone();
    }
    let configured = kind.settings.methods.create.as_ref().and_then(Switch::on).unwrap_or_default().request;
    let is_new =
        |field: &FieldDescriptor| resource.message.get_field_by_name(field.name()).is_none_or(|own| is_inferred(&own));
    let options = resource.create.iter().flat_map(|create| create.input().fields().collect::<Vec<_>>());
    let secrets =
        options.filter(|it| is_string(it) && is_secret(it) && is_new(it) && !configured.contains_key(it.name()));
    secrets.map(|source| Added { name: source.name().to_owned(), source, read_from: None }).collect()
}

pub fn imply_settings(draft: &mut Draft<'_>, _: &Targets) {
    for Added { name, source, read_from } in inputs_of(&draft.resource, draft.config) {
        let (comment, acronyms) = (draft.behaviors.comments.of_field(&source), &draft.settings.acronyms);
        let (_, settings) =
            draft.behaviors.fields.0.entry(name.clone()).or_insert_with(|| (name.clone(), <_>::default()));
        settings.description.get_or_insert(comment);
        if name == format!("{}_input", source.name()) {
            settings.name.get_or_insert_with(|| naming::krm_name(source.name(), acronyms));
        }
        let shown = read_from.and_then(|path| draft.kind.message.get_field_by_name(&path));
        hide_what_no_read_shows(draft, &name, &source, shown.as_ref());
    }
    let Some(plain) = draft.resource.plain.clone() else { return };
    draft.settings.token = draft.settings.token.take().or(plain.token);
    let nested_labels = schema::resolve(&draft.kind.message, "metadata.labels").and_then(|mut along| along.pop());
    if draft.settings.labels.is_none() && nested_labels.is_some_and(|labels| is_string_map(&labels)) {
        draft.settings.labels =
            Some(Switch::Set(LabelsConfig { field: Some("metadata.labels".into()), ..<_>::default() }));
    }
}

fn hide_what_no_read_shows(
    draft: &mut Draft<'_>,
    path: &str,
    field: &FieldDescriptor,
    shown: Option<&FieldDescriptor>,
) {
    let types = nested_message(field).zip(shown.and_then(nested_message));
    let shares_any = |(own, shown): &(MessageDescriptor, MessageDescriptor)| {
        own.fields().any(|it| counterpart(&it, shown).is_some())
    };
    let Some((own, shown)) = types.filter(shares_any).filter(|_| path.split('.').count() < DEEPEST) else {
        draft.behaviors.implied.entry(path.to_owned()).or_default().unreadable = true;
        return;
    };
    for inner in own.fields() {
        match counterpart(&inner, &shown) {
            Some((_, true)) => {}
            partly => hide_what_no_read_shows(
                draft,
                &format!("{path}.{}", inner.name()),
                &inner,
                partly.map(|(it, _)| it).as_ref(),
            ),
        }
    }
}

/// Notes in the table of rules which fields are added, and where a read shows them.
pub fn mark_fields(draft: &mut Draft<'_>, _: &Targets) {
    for Added { name, read_from, .. } in inputs_of(&draft.resource, draft.config) {
        if let Some(rules) = crate::passes::lives::rules_of(draft, &name) {
            (rules.added, rules.derived) = (true, read_from.map(Derivation::Like));
        }
    }
}
