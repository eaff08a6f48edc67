//! What the plain CRUD convention implies for a kind's fields, its mask and its replies.

use heck::ToSnakeCase;
use krmgen_definition::{Derivation, Input, Method};
use prost_reflect::{DescriptorPool, FieldDescriptor, MessageDescriptor};

use super::Draft;
use crate::behavior::{Carrier, is_secret};
use crate::config::{KindConfig, LabelsConfig, Switch};
use crate::diagnostic::{Diagnostic, Place};
use crate::naming;
use crate::protos::additions::is_inferred;
use crate::protos::annotations;
use crate::protos::copying::copy_fields;
use crate::resource::plain::{self, Added, counterpart};
use crate::resource::{Resource, is_string, is_string_map, operation};
use crate::schema::{self, Leaf, nested_message};
use crate::targets::Targets;

/// How far down the fields of two messages are held against each other.
const DEEPEST: usize = 8;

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

/// How much of a field a method can carry.
#[derive(Clone, Debug, PartialEq)]
enum Reach {
    Nothing,
    /// Some of its fields, each by an input of its own.
    Scattered,
    /// Those of its fields that this message of the request has too.
    Like(MessageDescriptor),
    All,
}

/// The fields of the resource that some methods take, each with the field of the request that takes it.
struct Carried(Vec<(String, Option<FieldDescriptor>)>);

impl Carried {
    fn by<'a>(draft: &Draft<'_>, methods: impl Iterator<Item = &'a Method>) -> Self {
        let mut all = Vec::new();
        for method in methods {
            let request = draft.kind.methods.iter().find(|known| known.full_name() == method.name).map(|it| it.input());
            for (path, input) in &method.request {
                let field = request.as_ref().and_then(|request| schema::resolve(request, path)?.pop());
                match input {
                    Input::Body => all.extend(
                        draft
                            .kind
                            .message
                            .fields()
                            .filter(|it| !is_inferred(it))
                            .map(|it| (it.name().to_owned(), None)),
                    ),
                    Input::Field(source) => all.push((source.clone(), field)),
                    Input::Added(source) | Input::Removed(source) => all.push((source.clone(), None)),
                    _ => {}
                }
            }
        }
        Self(all)
    }

    fn reach(&self, path: &str, field: &FieldDescriptor, above: &Reach) -> Reach {
        let like = |other: &FieldDescriptor| match nested_message(other) {
            Some(held) if nested_message(field).is_some_and(|own| own != held) => Reach::Like(held),
            _ => Reach::All,
        };
        match (above, self.0.iter().find(|(source, _)| source == path)) {
            (Reach::All, _) => Reach::All,
            (_, Some((_, taker))) => taker.as_ref().map_or(Reach::All, like),
            (Reach::Like(held), _) => counterpart(field, held).map_or(Reach::Nothing, |(other, _)| like(&other)),
            _ if self.0.iter().any(|(source, _)| source.starts_with(&format!("{path}."))) => Reach::Scattered,
            _ => Reach::Nothing,
        }
    }
}

/// A field is in the spec if Create or Update can carry it, and immutable if only Create can.
pub fn settle_roles(draft: &mut Draft<'_>, _: &Targets) {
    let methods = draft.kind.definition.methods.clone();
    let create = Carried::by(draft, methods.create.iter());
    let mut update = Carried::by(draft, methods.update.iter().chain(methods.routes.iter().map(|route| &route.method)));
    update.0.extend(methods.routes.iter().flat_map(|route| &route.fields).map(|path| (path.clone(), None)));
    let message = draft.kind.message.clone();
    for field in
        message.fields().filter(|field| is_inferred(field) || draft.resource.plain.is_some()).collect::<Vec<_>>()
    {
        settle(draft, field.name(), &field, [(&create, &Reach::Scattered), (&update, &Reach::Scattered)]);
    }
    if draft.resource.plain.is_none() {
        return;
    }
    for (path, taker) in &create.0 {
        if taker.is_some() {
            draft.behaviors.implied.entry(path.clone()).or_default().taker.clone_from(taker);
        }
    }
    for path in usual_outputs(&message) {
        let is_taken_by_name =
            create.0.iter().chain(&update.0).any(|(source, taker)| *source == path && taker.is_some());
        if !is_taken_by_name {
            draft.behaviors.implied.entry(path).or_default().carrier = Some(Carrier::Neither);
        }
    }
}

fn settle(draft: &mut Draft<'_>, path: &str, field: &FieldDescriptor, writes: [(&Carried, &Reach); 2]) {
    if draft.reserved.contains(path) || draft.settings.token.as_deref() == Some(path) {
        return;
    }
    let [create, update] = writes.map(|(carried, above)| carried.reach(path, field, above));
    let carrier = match (&create, &update) {
        (Reach::Nothing, Reach::Nothing) => Some(Carrier::Neither),
        (_, Reach::Nothing) => Some(Carrier::Create),
        (Reach::Nothing, _) if draft.kind.definition.methods.create.is_some() => Some(Carrier::Update),
        _ => None,
    };
    if carrier.is_some() {
        draft.behaviors.implied.entry(path.to_owned()).or_default().carrier = carrier;
    }
    let is_partial = [&create, &update].iter().any(|reach| matches!(reach, Reach::Scattered | Reach::Like(_)));
    let inner = nested_message(field).filter(|_| is_partial && path.split('.').count() < DEEPEST);
    for inner in inner.iter().flat_map(MessageDescriptor::fields) {
        settle(draft, &format!("{path}.{}", inner.name()), &inner, [(writes[0].0, &create), (writes[1].0, &update)]);
    }
}

/// What a service sets even where a request takes the whole message.
fn usual_outputs(message: &MessageDescriptor) -> Vec<String> {
    let times = ["created_at", "updated_at", "modified_at", "deleted_at"];
    let times = times.into_iter().flat_map(|name| [name.to_owned(), format!("metadata.{name}")]);
    let is_time = |path: &String| {
        let field = schema::resolve(message, path).and_then(|mut along| along.pop());
        field.is_some_and(|field| Leaf::of(&field.kind()) == Some(Leaf::Timestamp))
    };
    let has_status = ["spec", "status"].iter().all(|name| message.get_field_by_name(name).is_some());
    times.filter(is_time).chain(has_status.then(|| "status".to_owned())).collect()
}

/// Notes where replies have the id and the next page's token.
pub fn describe_replies(draft: &mut Draft<'_>, _: &Targets) {
    let resource = draft.resource.clone();
    let in_reply = draft.settings.identity.id_in_reply.clone().or_else(|| resource.plain.as_ref()?.id_in_reply.clone());
    if let (Some(create), Some(path)) = (&resource.create, &in_reply) {
        let found = super::field_keys::resolve_path(&create.output(), path, draft.place(&["identity", "idInReply"]));
        draft.errors.keep(found);
    }
    let definition = &mut draft.kind.definition;
    let picks_id = definition.identity.id == krmgen_definition::IdSource::Server;
    for method in resource.create.iter().filter(|_| picks_id) {
        definition.protocol.methods.entry(method.full_name().to_owned()).or_default().id.clone_from(&in_reply);
    }
    for list in resource.get.iter().chain(&resource.list).filter(|_| resource.plain.is_some()) {
        let next = plain::next_page_field(list).filter(|name| *name != "next_page_token").map(str::to_owned);
        definition.protocol.methods.entry(list.full_name().to_owned()).or_default().next_page = next;
    }
    let rules = definition.protocol.operation.as_ref().filter(|rules| rules.target_id.is_some());
    let operation = rules.and_then(|rules| resource.message.parent_pool().get_message_by_name(&rules.message));
    let metadata = operation.and_then(|operation| operation::id_in_metadata(&resource, &operation));
    draft.kind.packed.extend(metadata.map(|field| field.parent_message().clone()));
}

/// A mask names the fields of the request, where those are not the resource's.
pub fn spell_mask(draft: &mut Draft<'_>, _: &Targets) {
    let Some(noun) = draft.resource.plain.as_ref().map(|plain| plain.noun.to_snake_case()) else { return };
    let methods = &mut draft.kind.definition.methods;
    let Some(update) = &methods.update else { return };
    for (path, input) in &update.request {
        let Input::Field(source) = input else { continue };
        // As in the AIPs, a mask does not name the message that is called after the resource.
        let spelt = path.strip_prefix(&format!("{noun}.")).unwrap_or(path);
        if spelt != source && update.field_for(&Input::Mask).is_some() {
            methods.mask.names.insert(source.clone(), spelt.to_owned());
        }
        let is_envelope = matches!(source.as_str(), "metadata" | "spec") && update.field_for(&Input::Mask).is_some();
        let holder = source.rsplit_once('.').map(|(holder, _)| holder).or(is_envelope.then_some(source));
        if let Some(holder) = holder.filter(|holder| !methods.mask.descend.iter().any(|known| known == holder)) {
            methods.mask.descend.push(holder.to_owned());
        }
    }
}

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

/// Notes in the table of rules which fields are added, and where a read shows them.
pub fn mark_fields(draft: &mut Draft<'_>, _: &Targets) {
    for Added { name, read_from, .. } in inputs_of(&draft.resource, draft.config) {
        if let Some(rules) = super::lives::rules_of(draft, &name) {
            (rules.added, rules.derived) = (true, read_from.map(Derivation::Like));
        }
    }
}
