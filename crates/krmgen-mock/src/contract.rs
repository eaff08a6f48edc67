//! What the protos themselves ask of a request, whatever a kind's definition says.

use krmgen_definition::{Glob, HttpRule};
use prost_reflect::{DynamicMessage, FieldDescriptor, MethodDescriptor, Value};
use tonic::Status;

use crate::fields;
use crate::request::invalid;

/// A request must fit one of its method's URL templates, if that has any.
pub fn check_templates(method: &MethodDescriptor, request: &DynamicMessage) -> Result<(), Status> {
    let rules = HttpRule::of(method);
    let misfits = |rule: &HttpRule| {
        let misfits = rule.path.variables().filter(|(field, globs)| {
            // A number's zero is a value, and a message does not hold it.
            let is_text = request.get_field_by_name(field).is_none_or(|value| value.as_str().is_some());
            !fields::text(request, field).map_or(!is_text, |value| fits(globs, &value))
        });
        misfits.map(|(field, _)| field.to_owned()).collect::<Vec<_>>()
    };
    let Some(fields) = rules.iter().map(misfits).min_by_key(Vec::len).filter(|fields| !fields.is_empty()) else {
        return Ok(());
    };
    let templates: Vec<_> = rules.iter().map(|rule| rule.path.to_string()).collect();
    Err(invalid(&fields, &format!("the request must fit {}", templates.join(" or "))))
}

/// A variable of one segment takes any value, since a client escapes its slashes.
pub fn fits(globs: &[Glob], value: &str) -> bool {
    globs == [Glob::One] || Glob::all_match(globs, &value.split('/').collect::<Vec<_>>())
}

/// Each required field must be set, wherever its parent is. `enters` picks the fields to look inside, by path, and
/// `excuses` those that may be missing.
pub fn check_required(
    request: &DynamicMessage,
    enters: impl Fn(&str) -> bool,
    excuses: impl Fn(&str) -> bool,
) -> Result<(), Status> {
    let mut missing = Vec::new();
    fields::walk(&mut request.clone(), "", &mut |message, field, path| {
        if is_required(field)
            && is_missing(message, field)
            && !excuses(path)
            && !missing.iter().any(|known| known == path)
        {
            missing.push(path.to_owned());
        }
        enters(path)
    });
    if missing.is_empty() { Ok(()) } else { Err(invalid(&missing, "a value is required")) }
}

/// Whether the field is marked REQUIRED, and not OUTPUT_ONLY as well.
pub fn is_required(field: &FieldDescriptor) -> bool {
    const REQUIRED: Value = Value::EnumNumber(2);
    const OUTPUT_ONLY: Value = Value::EnumNumber(3);
    let behaviors = fields::option(&field.options(), "google.api.field_behavior");
    let behaviors = behaviors.as_ref().and_then(Value::as_list).unwrap_or_default();
    behaviors.contains(&REQUIRED) && !behaviors.contains(&OUTPUT_ONLY)
}

/// Whether a required `field` lacks a value. False is a value, and any arm stands for its oneof.
pub fn is_missing(message: &DynamicMessage, field: &FieldDescriptor) -> bool {
    let arms = fields::arms(field).unwrap_or_else(|| vec![field.clone()]);
    field.kind() != prost_reflect::Kind::Bool && !arms.iter().any(|arm| message.has_field(arm))
}
