//! Refuses a request that config lays out and that the runtime could never build.

use krmgen_definition::Input;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind};
use serde_json::Value;

use super::Draft;
use crate::explanation::describe;
use crate::resource::requests;
use crate::schema::paths::Json;
use crate::schema::{self, JsonType, Leaf};
use crate::targets::Targets;

pub fn refuse_unfit_requests(draft: &mut Draft<'_>, _: &Targets) {
    let (definition, record) = (&draft.kind.definition, draft.record.borrow());
    let poll = definition.protocol.operation.as_ref().map(|rules| &rules.poll);
    let mut findings = Vec::new();
    for method in definition.methods.all().chain(poll) {
        let Some(descriptor) = draft.kind.methods.iter().find(|it| it.full_name() == method.name) else { continue };
        for (path, input) in &method.request {
            let place = record.filling(&method.name, path, input).and_then(|reason| reason.setting.clone());
            let Some((place, along)) = place.zip(schema::resolve(&descriptor.input(), path)) else { continue };
            if let Err((why, remedy)) = check(draft, &along, input, poll == Some(method)) {
                let cause =
                    format!("`{path}` of {}'s request cannot take {}: {why}", descriptor.name(), describe(input));
                findings.push(place.says(cause, remedy));
            }
        }
    }
    drop(record);
    for finding in findings {
        if draft.is_own(&finding.place) {
            draft.errors.push(finding);
        } else {
            draft.warnings.push(finding);
        }
    }
}

/// A cause and a remedy.
type Misfit = (String, &'static str);

fn check(draft: &Draft<'_>, along: &[FieldDescriptor], input: &Input, is_poll: bool) -> Result<(), Misfit> {
    // The runtime gives one element to a list that a request's path starts with.
    let along = match along {
        [first, rest @ ..] if first.is_list() && !rest.is_empty() => rest,
        _ => along,
    };
    let Some(field) = end_of(along)? else { return Ok(()) };
    let leaf = Leaf::of(&field.kind()).filter(|_| !field.is_list());
    let is_text = matches!(leaf, Some(Leaf::String | Leaf::Value));
    // Proto JSON reads a number or an enum from a string.
    let is_word =
        is_text || matches!(leaf, Some(Leaf::Int32 | Leaf::Int64 | Leaf::Uint32 | Leaf::Uint64 | Leaf::Enum(_)));
    let message = field.kind().as_message().filter(|_| !field.is_list()).cloned();
    let needs = |fits: bool, what: &str| {
        let cause = format!("it is `{}`, and that needs {what}", type_of(field));
        if fits { Ok(()) } else { Err((cause, "name another field, or give this one another input")) }
    };
    match input {
        Input::Operation if !is_poll => Err(("only a poll has an operation".into(), "give the field another input")),
        Input::Name | Input::Parent | Input::RequestId => needs(is_text, "a string"),
        Input::Id | Input::Variable(_) | Input::Operation => needs(is_word, "a string or a number"),
        Input::Text(_) => needs(field.kind() == Kind::String, "a string"),
        Input::Etag | Input::Annotation(_) => needs(leaf.is_some(), "a scalar"),
        Input::Force { .. } => needs(leaf == Some(Leaf::Bool), "a bool"),
        Input::Body => {
            needs(message.as_ref() == Some(&draft.kind.message), &format!("`{}`", draft.kind.message.name()))
        }
        Input::Mask => {
            let has_paths = message.and_then(|mask| mask.get_field_by_name("paths")).is_some_and(|it| it.is_list());
            needs(has_paths || is_text, "a FieldMask or a string")
        }
        Input::Field(path) | Input::Added(path) | Input::Removed(path) => {
            let along = schema::resolve(&draft.kind.message, path).unwrap_or_default();
            let Some(source) = end_of(&along)? else { return Ok(()) };
            match input {
                Input::Field(_) => needs(holds(field, source), &format!("`{}`", type_of(source))),
                _ if is_many(source) => Ok(()),
                _ => Err((format!("`{path}` is no list"), "use `field` for a single value")),
            }
        }
        Input::Value(value) => {
            let members = Value::from_iter([(field.name(), value.clone())]);
            let parsed = DynamicMessage::deserialize(field.parent_message().clone(), members);
            parsed
                .map(drop)
                .map_err(|_| (format!("it is `{}`", type_of(field)), "write a value of that type, as proto JSON"))
        }
        Input::Spec(_) if matches!(leaf, Some(Leaf::Value | Leaf::ListValue)) => Ok(()),
        Input::Spec(path) => match draft.kind.schema.find(draft.kind.schema.spec, path).map(schema::Field::json) {
            Some(Json::List(_)) => needs(field.is_list(), "a list"),
            Some(Json::Scalar(JsonType::Boolean)) => needs(leaf == Some(Leaf::Bool), "a bool"),
            Some(Json::Scalar(json)) if json != JsonType::Any => needs(leaf.is_some(), "a scalar"),
            _ => Ok(()),
        },
        // Config cannot give the rest.
        _ => Ok(()),
    }
}

/// The last field of a path, if the runtime can walk to it.
fn end_of(along: &[FieldDescriptor]) -> Result<Option<&FieldDescriptor>, Misfit> {
    let Some((last, holders)) = along.split_last() else { return Ok(None) };
    let Some(many) = holders.iter().find(|holder| is_many(holder)) else { return Ok(Some(last)) };
    let cause = format!("the path goes through the {} `{}`", if many.is_map() { "map" } else { "list" }, many.name());
    Err((cause, "use a method that takes one resource, or build the request in a `send` hook"))
}

fn is_many(field: &FieldDescriptor) -> bool {
    field.is_list() || field.is_map()
}

/// Whether a value of `source` is valid for `field` as it is. Integers of one size are, however they are encoded.
fn holds(field: &FieldDescriptor, source: &FieldDescriptor) -> bool {
    let alike = match (field.kind(), source.kind()) {
        (Kind::Enum(_), Kind::Enum(_)) => true,
        (Kind::Message(_), _) | (_, Kind::Message(_)) => false,
        (one, other) => Leaf::of(&one) == Leaf::of(&other),
    };
    requests::same_type(field, source) || alike && field.is_list() == source.is_list()
}

/// As the proto spells it.
fn type_of(field: &FieldDescriptor) -> String {
    let name = match schema::element_kind(field) {
        Kind::Message(message) => message.name().to_owned(),
        Kind::Enum(values) => values.name().to_owned(),
        scalar => format!("{scalar:?}").to_lowercase(),
    };
    match () {
        () if field.is_map() => format!("map of {name}"),
        () if field.is_list() => format!("repeated {name}"),
        () => name,
    }
}
