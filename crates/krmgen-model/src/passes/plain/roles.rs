//! Whether a field is in the spec and can change, by the writes that can carry it.

use krmgen_definition::{Input, Method};
use prost_reflect::{FieldDescriptor, MessageDescriptor, MethodDescriptor};

use super::DEEPEST;
use crate::behavior::Carrier;
use crate::passes::Draft;
use crate::protos::additions::is_inferred;
use crate::resource::plain::counterpart;
use crate::schema::{self, Leaf, nested_message};
use crate::targets::Targets;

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
            let request =
                draft.kind.methods.iter().find(|known| known.full_name() == method.name).map(MethodDescriptor::input);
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
