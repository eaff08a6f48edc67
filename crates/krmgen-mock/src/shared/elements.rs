//! A method that adds, changes or removes one element of a list is an update of the resource that holds the list.

use std::collections::HashMap;
use std::sync::Arc;

use krmgen_definition::{Element, Input, Method, Part};
use prost_reflect::{DynamicMessage, Kind, MapKey, ReflectMessage, Value};
use tonic::Status;

use crate::catalog::{Handler, Verb};
use crate::cloud::Cloud;
use crate::fields;
use crate::request::{Request, Sent};

/// None unless the request is for an element.
pub fn as_update(request: &Request, sent: &Sent, cloud: &Cloud) -> Result<Option<Request>, Status> {
    let Some(Part::Element(element)) = &request.handler.kind.definition.part else { return Ok(None) };
    let parent = request.name.parent().map(|parent| parent.to_string()).unwrap_or_default();
    let entry = cloud.store.named(&parent).ok_or_else(|| Status::not_found(format!("{parent} was not found")))?;
    let held = fields::get(&entry.message, &element.field).cloned();
    let field = fields::descriptor(&entry.message.descriptor(), &element.field);
    let holds_names = field.as_ref().is_some_and(|field| field.kind() == Kind::String);
    let edited = match held.or_else(|| field.as_ref().map(Value::default_value_for_field)) {
        Some(Value::Map(entries)) => Value::Map(edited_map(request, entries)?),
        Some(Value::List(names)) if holds_names => Value::List(edited_names(request, names)?),
        Some(Value::List(list)) => Value::List(edited(request, element, list)?),
        _ => return Err(Status::internal(format!("{parent} has no list `{}`", element.field))),
    };

    let own = &request.handler.method;
    let of_document = own.request.iter().filter_map(|(field, input)| match input {
        Input::Parent => Some((field.clone(), Input::Name)),
        Input::Variable(_) | Input::RequestId | Input::ValidateOnly => Some((field.clone(), input.clone())),
        _ => None,
    });
    // No field of the request has this name. It only says what the update carries.
    let carried = ("-".to_owned(), Input::Field(element.field.clone()));
    let handler = Handler {
        kind: entry.id.kind.clone(),
        verb: Verb::Route(vec![element.field.clone()]),
        method: Method { name: own.name.clone(), request: of_document.chain([carried]).collect(), ..Method::default() },
        descriptor: request.handler.descriptor.clone(),
    };
    let mut sent = Sent { message: sent.message.clone(), merge_patch: None };
    fields::set(&mut sent.message, "update_mask", None);
    let mut update = Request::read(&Arc::new(handler), &sent, request.transport)?;
    update.names = holds_names.then(|| element.field.clone());
    update.body = entry.message.clone();
    fields::set(&mut update.body, &element.field, Some(edited));
    Ok(Some(update))
}

fn edited(request: &Request, element: &Element, mut list: Vec<Value>) -> Result<Vec<Value>, Status> {
    let id_of = |item: &DynamicMessage| fields::text(item, &element.key);
    let index = list.iter().position(|item| item.as_message().and_then(id_of).as_deref() == Some(request.name.id()));
    let mut new = request.body.clone();
    request.handler.kind.set_name(&mut new, &request.name);
    match (&request.handler.verb, index) {
        (Verb::Create, None) => list.push(Value::Message(new)),
        (Verb::Create, Some(_)) => return Err(exists(request)),
        (_, None) => return Err(is_missing(request)),
        (Verb::Delete, Some(index)) => drop(list.remove(index)),
        (_, Some(index)) => match (request.mask(), list[index].as_message_mut()) {
            (Some(paths), Some(old)) => paths.iter().for_each(|path| fields::copy(&new, old, path)),
            _ => list[index] = Value::Message(new),
        },
    }
    Ok(list)
}

fn edited_names(request: &Request, mut names: Vec<Value>) -> Result<Vec<Value>, Status> {
    let name = Value::String(request.spelt_id());
    match (&request.handler.verb, names.iter().position(|held| *held == name)) {
        (Verb::Create, None) => names.push(name),
        (Verb::Create, Some(_)) => return Err(exists(request)),
        (_, None) => return Err(is_missing(request)),
        (Verb::Delete, Some(index)) => drop(names.remove(index)),
        (_, Some(_)) => {}
    }
    Ok(names)
}

fn edited_map(request: &Request, mut entries: HashMap<MapKey, Value>) -> Result<HashMap<MapKey, Value>, Status> {
    let key = MapKey::String(request.name.id().to_owned());
    match (&request.handler.verb, entries.get_mut(&key).and_then(Value::as_message_mut)) {
        (Verb::Create, None) => drop(entries.insert(key, Value::Message(request.body.clone()))),
        (Verb::Create, Some(_)) => return Err(exists(request)),
        (_, None) => return Err(is_missing(request)),
        (Verb::Delete, Some(_)) => drop(entries.remove(&key)),
        (_, Some(old)) => {
            for path in request.mask().unwrap_or_else(|| request.carried()) {
                fields::copy(&request.body, old, &path);
            }
        }
    }
    Ok(entries)
}

fn exists(request: &Request) -> Status {
    Status::already_exists(format!("{} already exists", request.name))
}

fn is_missing(request: &Request) -> Status {
    Status::not_found(format!("{} was not found", request.name))
}
