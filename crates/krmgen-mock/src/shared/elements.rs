//! A method that adds, changes or removes one element of a list is an update of the resource that holds the list.

use std::sync::Arc;

use krmgen_definition::{Element, Input, Method, Part};
use prost_reflect::{DynamicMessage, Value};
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
    let list = fields::get(&entry.message, &element.field).and_then(Value::as_list).unwrap_or_default();
    let list = edited(request, element, list.to_vec())?;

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
    update.body = entry.message.clone();
    fields::set(&mut update.body, &element.field, Some(Value::List(list)));
    Ok(Some(update))
}

fn edited(request: &Request, element: &Element, mut list: Vec<Value>) -> Result<Vec<Value>, Status> {
    let id_of = |item: &DynamicMessage| fields::text(item, &element.key);
    let index = list.iter().position(|item| item.as_message().and_then(id_of).as_deref() == Some(request.name.id()));
    let mut new = request.body.clone();
    request.handler.kind.set_name(&mut new, &request.name);
    match (&request.handler.verb, index) {
        (Verb::Create, None) => list.push(Value::Message(new)),
        (Verb::Create, Some(_)) => return Err(Status::already_exists(format!("{} already exists", request.name))),
        (_, None) => return Err(Status::not_found(format!("{} was not found", request.name))),
        (Verb::Delete, Some(index)) => drop(list.remove(index)),
        (_, Some(index)) => match (request.mask(), list[index].as_message_mut()) {
            (Some(paths), Some(old)) => paths.iter().for_each(|path| fields::copy(&new, old, path)),
            _ => list[index] = Value::Message(new),
        },
    }
    Ok(list)
}
