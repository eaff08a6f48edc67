//! What goes in each field of a method's request.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use krmgen_definition::{Glob, Input, Template, TemplatePart};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor};

use super::{Resource, is_string, patterns};
use crate::protos::additions::is_inferred;
use crate::protos::annotations;

/// What a method is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Get,
    List,
    Create,
    Update,
    /// Changes some fields, and takes them one by one.
    Route,
    Delete,
    Undelete,
}

pub type Inputs = BTreeMap<String, Input>;

/// Which rule filled each field of a request.
#[derive(Default)]
pub struct Reasons(pub BTreeMap<String, &'static str>);

impl Reasons {
    /// Gives `because` to the fields that have been filled since the last note.
    fn note(&mut self, inputs: &Inputs, because: &'static str) {
        for field in inputs.keys() {
            self.0.entry(field.clone()).or_insert(because);
        }
    }
}

/// The path of the resource in a request; empty when the request is the resource.
pub fn body_field(request: &MessageDescriptor, resource: &MessageDescriptor) -> Option<String> {
    let holds = |field: &FieldDescriptor| !field.is_list() && field.kind().as_message() == Some(resource);
    if request == resource { Some(String::new()) } else { request.fields().find(holds).map(|f| f.name().to_owned()) }
}

pub fn create_takes_id(resource: &Resource, create: &MethodDescriptor) -> bool {
    infer(resource, create, Purpose::Create).values().any(|input| matches!(input, Input::Id | Input::Name))
        || patterns::urls(create).iter().any(|url| name_field(resource, url).is_some())
}

/// Whether the request has a place for the resource, for its id, or for any of its fields.
pub fn create_is_understood(resource: &Resource, create: &MethodDescriptor) -> bool {
    let has_content = |input: &Input| matches!(input, Input::Body | Input::Id | Input::Name | Input::Field(_));
    infer(resource, create, Purpose::Create).values().any(has_content)
}

/// Whether the request has a place for this field of the resource.
pub fn create_carries(resource: &Resource, create: &MethodDescriptor, field: &FieldDescriptor) -> bool {
    let own = Input::Field(field.name().to_owned());
    infer(resource, create, Purpose::Create).values().any(|input| *input == Input::Body || *input == own)
}

/// The field that a URL ends with, if that takes the resource's whole name.
fn name_field<'a>(resource: &Resource, url: &'a Template) -> Option<&'a str> {
    let TemplatePart::Variable { field, globs } = url.parts.last()? else { return None };
    let bound = patterns::of_globs(globs)?;
    resource.patterns.iter().any(|pattern| pattern.same_shape(&bound)).then_some(field)
}

pub fn infer(resource: &Resource, method: &MethodDescriptor, purpose: Purpose) -> Inputs {
    infer_noting(resource, method, purpose, &mut Reasons::default())
}

/// The same, noting the reason for each field.
pub fn infer_noting(resource: &Resource, method: &MethodDescriptor, purpose: Purpose, why: &mut Reasons) -> Inputs {
    if let Some(plain) = &resource.plain {
        let inputs = plain.inputs(resource, method, purpose);
        for (field, input) in &inputs {
            why.note(&Inputs::from([(field.clone(), input.clone())]), plain.because(input));
        }
        return inputs;
    }
    let request = method.input();
    let mut inputs = Inputs::new();
    let writes = matches!(purpose, Purpose::Create | Purpose::Update | Purpose::Route);
    if let Some(body) = body_field(&request, &resource.message).filter(|_| writes) {
        inputs.insert(body, Input::Body);
        why.note(&inputs, "it has the resource's type");
    }
    if inputs.contains_key("") {
        return inputs;
    }
    inputs.extend(request.fields().filter_map(|field| Some((field.name().to_owned(), by_name(&field, purpose)?))));
    why.note(&inputs, "it has the standard name or type for that");
    locate(resource, method, purpose, &mut inputs, why);
    if purpose == Purpose::Create && !inputs.values().any(|input| matches!(input, Input::Id | Input::Name)) {
        let id = id_field(resource, &request).filter(|field| !inputs.contains_key(field.name()));
        inputs.extend(id.map(|field| (field.name().to_owned(), Input::Id)));
        why.note(&inputs, "it is named like the resource's id, or is the request's only id");
    }
    // A request with no body takes the resource's fields one by one. One with a body takes only its secrets so.
    let has_body = inputs.values().any(|input| *input == Input::Body);
    if writes {
        for field in request.fields() {
            let twin = resource.message.get_field_by_name(field.name()).filter(|twin| !has_body || is_inferred(twin));
            if twin.is_some_and(|twin| same_type(&twin, &field)) && !inputs.contains_key(field.name()) {
                inputs.insert(field.name().to_owned(), Input::Field(field.name().to_owned()));
            }
        }
        why.note(&inputs, "the resource has a field of this name and type");
    }
    inputs
}

pub fn same_type(one: &FieldDescriptor, other: &FieldDescriptor) -> bool {
    let entry =
        |field: &FieldDescriptor| field.kind().as_message().map(|m| m.fields().map(|f| f.kind()).collect::<Vec<_>>());
    if one.is_map() && other.is_map() {
        entry(one) == entry(other)
    } else {
        one.kind() == other.kind() && one.is_list() == other.is_list()
    }
}

/// The fields that the standard gives a name.
pub fn by_name(field: &FieldDescriptor, purpose: Purpose) -> Option<Input> {
    let is_mask = field.kind().as_message().is_some_and(|message| message.full_name() == "google.protobuf.FieldMask");
    let is_flag = field.kind() == Kind::Bool;
    Some(match (field.name(), purpose) {
        (name, Purpose::Update | Purpose::Route) if is_mask && name != "read_mask" || name == "update_mask" => {
            Input::Mask
        }
        ("request_id", _) if is_string(field) => Input::RequestId,
        ("etag", Purpose::Update | Purpose::Route | Purpose::Delete | Purpose::Undelete) => Input::Etag,
        ("validate_only", _) if is_flag => Input::ValidateOnly,
        ("force", Purpose::Delete) if is_flag => Input::Force { when: None },
        ("page_size" | "max_results", Purpose::List) if matches!(field.kind(), Kind::Int32 | Kind::Uint32) => {
            Input::PageSize
        }
        ("page_token", Purpose::List) if is_string(field) => Input::PageToken,
        ("view", Purpose::Get | Purpose::List) => {
            let full =
                field.kind().as_enum()?.values().find(|value| value.name().split('_').any(|word| word == "FULL"))?;
            Input::Value(full.name().into())
        }
        _ => return None,
    })
}

/// Finds the fields that say which resource, or which parent, is meant.
fn locate(resource: &Resource, method: &MethodDescriptor, purpose: Purpose, inputs: &mut Inputs, why: &mut Reasons) {
    let request = method.input();
    let in_parent = matches!(purpose, Purpose::Create | Purpose::List);
    let url = patterns::urls(method).into_iter().next();
    let bound: Vec<_> = url.iter().flat_map(Template::variables).collect();
    let Some(pattern) = resource.patterns.first() else { return };
    let top_string = |name: &str| request.get_field_by_name(name).filter(is_string);

    let in_pieces = !bound.is_empty() && bound.iter().all(|(_, globs)| **globs == [Glob::One]);
    // After other pieces, `name` is only the last of them.
    if in_pieces && !bound.iter().any(|(field, _)| *field == "parent" || *field == "name" && bound.len() == 1) {
        for ((field, _), variable) in bound.iter().zip(pattern.variables()) {
            let input =
                if pattern.id_variable() == Some(variable) { Input::Id } else { Input::Variable(variable.into()) };
            inputs.extend(top_string(field).map(|field| (field.name().to_owned(), input)));
        }
        why.note(inputs, "the URL takes the name in pieces, and has it in that place");
        // The id may be a query parameter, under the name that Get has for it.
        if !in_parent && purpose != Purpose::Get && !inputs.values().any(|input| *input == Input::Id) {
            let of_get = resource.get.iter().flat_map(|get| infer(resource, get, Purpose::Get));
            inputs.extend(of_get.filter(|(field, input)| *input == Input::Id && top_string(field).is_some()));
            why.note(inputs, "Get takes the id in a field of this name");
        }
        return;
    }
    if let Some(field) = bound.iter().find_map(|(field, _)| top_string(field)) {
        let names_parent = in_parent && url.as_ref().and_then(|url| name_field(resource, url)) != Some(field.name());
        inputs.insert(field.name().to_owned(), if names_parent { Input::Parent } else { Input::Name });
        why.note(inputs, "the URL binds it");
    } else if in_parent {
        if top_string("parent").is_some() {
            let in_body = pattern.parent().is_none() && resource.message.get_field_by_name("parent").is_some();
            let input = match () {
                () if in_body => Input::Field("parent".into()),
                () if pattern.parent().is_some() || resource.is_named_by_path() => Input::Parent,
                // The name does not say, so the spec must.
                () => Input::Spec("parent".into()),
            };
            inputs.insert("parent".into(), input);
            why.note(inputs, "it is called `parent`");
        }
    } else {
        let has_body = inputs.values().any(|input| *input == Input::Body);
        let refers_to_it = |field: &FieldDescriptor| {
            annotations::reference_type(field).is_some_and(|to| Some(to) == resource.annotation.resource_type)
        };
        let named = top_string("name").or_else(|| top_string("path").filter(|_| resource.is_named_by_path()));
        let named = named.or_else(|| request.fields().filter(is_string).find(refers_to_it));
        let field = named.or_else(|| request.fields().next().filter(|first| is_string(first) && !has_body));
        inputs.extend(field.map(|field| (field.name().to_owned(), Input::Name)));
        why.note(inputs, "it is called `name`, else refers to the resource, else is the first field");
    }
}

fn id_field(resource: &Resource, request: &MessageDescriptor) -> Option<FieldDescriptor> {
    let variable = resource.patterns.first()?.id_variable()?;
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let nouns = [plain(variable), plain(resource.message.name())];
    let strings: Vec<_> = request.fields().filter(is_string).collect();
    let ids: Vec<_> = strings.iter().filter(|f| f.name().ends_with("_id") && f.name() != "request_id").collect();
    let named =
        |suffix: &str| strings.iter().find(|f| nouns.iter().any(|noun| plain(f.name()) == format!("{noun}{suffix}")));
    let shares_a_word = |field: &&&FieldDescriptor| {
        let noun = resource.message.name().to_snake_case();
        field
            .name()
            .split('_')
            .any(|word| noun.split('_').chain(variable.split('_')).any(|ours| ours == word && word != "id"))
    };
    let only = || {
        ids.first()
            .filter(|only| ids.len() == 1 && only.name() != "project_id" && !only.name().ends_with("operation_id"))
    };
    let short = || strings.iter().find(|field| field.name() == "id");
    named("id").or(ids.iter().find(shares_a_word).or_else(only).copied()).or_else(short).or_else(|| named("")).cloned()
}
