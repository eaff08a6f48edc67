//! The checks of one field: those of the config, held against its type, and those that its proto implies.

use prost_reflect::FieldDescriptor;
use serde_json::{Number, Value};

use super::builder::Site;
use super::paths::Json;
use super::{Field, JsonType, Leaf, Type, element_kind, nested_message};
use crate::config::{Format, ListType, Switch, Validation};
use crate::diagnostic::{Diagnostic, suggest};
use crate::protos::annotations;

/// The validation of `view`, and the proto's rules that it lacks. With `infer`, it has what the proto implies too.
pub fn of(site: &Site<'_>, view: &Field, infer: bool) -> Result<(Validation, Vec<String>), Diagnostic> {
    let mut checks = site.config.validate.clone().unwrap_or_default();
    check_types(site, view, &checks)?;
    let mut stated = site.constraints.clone();
    if !is_shown_plainly(site.field, view) {
        stated.leave_unchecked();
    }
    // A bound in the config replaces the proto's whole.
    stated.checks.exclusive_minimum.take_if(|_| checks.minimum.is_some());
    stated.checks.exclusive_maximum.take_if(|_| checks.maximum.is_some());
    checks = checks.over(stated.checks);
    if site.config.validate.is_some() {
        check_bounds(site, &checks)?;
        stated.unchecked.clear();
    }
    checks.allowed = allowed_values(site, view, &checks)?.map(Switch::Set);
    if let Some(pattern) = &checks.pattern {
        crate::targets::regular_expression(pattern, &site.place)?;
    }
    if let Some(default) = &site.config.default {
        let is_allowed = |values: &[Value]| default.is_array() || default.is_object() || values.contains(default);
        if !holds(view.json(), default) || !checks.allowed_values().is_none_or(is_allowed) {
            let cause = format!("`{}` cannot hold its default, {default}", site.field.name());
            return Err(site.place.clone().says(cause, "give a value that a manifest could give"));
        }
    }
    if !checks.list_map_keys.is_empty() {
        checks.list_type.get_or_insert(ListType::Map);
    }
    if infer && !view.schemaless {
        checks.format = checks.format.or_else(|| implied_format(site, &view.ty));
        let is_set = site.rules.unordered && matches!(view.ty, Type::List(_)) && is_plain(view.json().element());
        checks.list_type = checks.list_type.or(is_set.then_some(ListType::Set));
    }
    Ok((checks, stated.unchecked))
}

/// Whether the values of `view` are those of `field`, so that the field's rules hold for them.
pub fn is_shown_plainly(field: &FieldDescriptor, view: &Field) -> bool {
    let element = match &view.ty {
        Type::List(inner) | Type::Map(inner) => inner,
        one => one,
    };
    let is_same = match element {
        Type::Leaf(leaf) => Leaf::of(&element_kind(field)).as_ref() == Some(leaf),
        other => matches!(other, Type::Object(_)) && nested_message(field).is_some(),
    };
    is_same && !view.schemaless && view.mapping().is_none_or(|it| it.manual.is_none() && it.values.is_none())
}

/// Whether it is a scalar of one known type.
pub fn is_plain(json: Json<'_>) -> bool {
    matches!(json, Json::Scalar(JsonType::String | JsonType::Integer | JsonType::Number | JsonType::Boolean))
}

fn check_types(site: &Site<'_>, view: &Field, checks: &Validation) -> Result<(), Diagnostic> {
    let (whole, element) = (view.json(), view.json().element());
    let is_list = matches!(whole, Json::List(_));
    let is_keyed = checks.list_type == Some(ListType::Map) || !checks.list_map_keys.is_empty();
    let needs = [
        (
            checks.pattern.is_some() || checks.min_length.or(checks.max_length).is_some() || checks.format.is_some(),
            matches!(element, Json::Scalar(JsonType::String)),
            "a string for a pattern, a length or a format",
        ),
        (
            checks.minimum.is_some() || checks.maximum.is_some() || checks.multiple_of.is_some(),
            matches!(element, Json::Scalar(JsonType::Integer | JsonType::Number)),
            "a number for a minimum, a maximum or a multiple",
        ),
        (
            checks.min_items.or(checks.max_items).is_some(),
            is_list || matches!(whole, Json::Map(_)),
            "a list or a map for a count of items",
        ),
        (checks.list_type.is_some(), is_list, "a list for a list type"),
        (checks.list_type == Some(ListType::Set), is_plain(element), "a list of scalars for a set"),
        (is_keyed, is_list && matches!(element, Json::Object(_)), "a list of messages for keys"),
        (!checks.rules.is_empty(), view.is_visible_to_cel(), "a field with a schema for rules"),
    ];
    let unmet = needs.into_iter().find(|(is_set, suits, _)| *is_set && !suits);
    unmet.map_or(Ok(()), |(_, _, needs)| Err(site.refuse("validate", needs)))
}

fn check_bounds(site: &Site<'_>, checks: &Validation) -> Result<(), Diagnostic> {
    let number = |bound: &Option<Number>| bound.as_ref().and_then(Number::as_f64);
    let crossed = |least: Option<f64>, most: Option<f64>| most.is_some() && least > most;
    let crossed_counts = |least: Option<u32>, most: Option<u32>| most.is_some() && least > most;
    let mistakes = [
        (checks.exclusive_minimum.is_some() && checks.minimum.is_none(), "`exclusiveMinimum` has no `minimum`"),
        (checks.exclusive_maximum.is_some() && checks.maximum.is_none(), "`exclusiveMaximum` has no `maximum`"),
        (number(&checks.multiple_of).is_some_and(|step| step <= 0.0), "`multipleOf` is not above 0"),
        (crossed(number(&checks.minimum), number(&checks.maximum)), "`minimum` is above `maximum`"),
        (crossed_counts(checks.min_length, checks.max_length), "`minLength` is above `maxLength`"),
        (crossed_counts(checks.min_items, checks.max_items), "`minItems` is above `maxItems`"),
        (
            checks.list_type.is_some_and(|list| list != ListType::Map) && !checks.list_map_keys.is_empty(),
            "`listMapKeys` needs `listType: map`",
        ),
    ];
    let found = mistakes.into_iter().find(|(is_made, _)| *is_made);
    found.map_or(Ok(()), |(_, cause)| Err(site.place.clone().says(cause, "correct it, or remove it")))
}

fn allowed_values(site: &Site<'_>, view: &Field, checks: &Validation) -> Result<Option<Vec<Value>>, Diagnostic> {
    let names: Option<Vec<_>> = match view.ty.innermost() {
        Type::Leaf(Leaf::Enum(values)) => Some(values.values().map(|value| value.name().to_owned()).collect()),
        _ => None,
    };
    let element = view.json().element();
    let values = match (&checks.allowed, &names) {
        (None | Some(Switch::Flag(false)), _) => return Ok(None),
        (Some(Switch::Flag(true)), None) => return Err(site.refuse("enum: true", "a proto enum")),
        (Some(Switch::Flag(true)), Some(names)) => names.iter().map(|name| name.as_str().into()).collect(),
        (Some(Switch::Set(values)), _) => values.clone(),
    };
    if !is_plain(element) {
        return Err(site.refuse("enum", "a scalar"));
    }
    let is_named = |value: &Value| names.as_ref().is_none_or(|names| names.iter().any(|name| value == name));
    if let Some(value) = values.iter().find(|value| !holds(element, value) || !is_named(value)) {
        let remedy = suggest(value.as_str().unwrap_or_default(), names.iter().flatten());
        return Err(site.place.clone().says(format!("`{}` cannot hold {value}", site.field.name()), remedy));
    }
    Ok(Some(values).filter(|values| !values.is_empty()))
}

fn holds(json: Json<'_>, value: &Value) -> bool {
    match (json, value) {
        (Json::List(element), Value::Array(items)) => items.iter().all(|item| holds(element.json(), item)),
        (Json::Map(element), Value::Object(entries)) => entries.values().all(|item| holds(element.json(), item)),
        (Json::Scalar(JsonType::Integer | JsonType::Unsigned), Value::Number(number)) => number.is_i64(),
        (Json::Scalar(JsonType::String | JsonType::Unsigned), Value::String(_))
        | (Json::Scalar(JsonType::Number), Value::Number(_))
        | (Json::Scalar(JsonType::Boolean), Value::Bool(_))
        | (Json::Scalar(JsonType::Any), _)
        | (Json::Object(_) | Json::Opaque, Value::Object(_)) => true,
        _ => false,
    }
}

fn implied_format(site: &Site<'_>, ty: &Type) -> Option<Format> {
    // A mapper written by hand may take any text.
    match ty.innermost() {
        _ if site.config.manual == Some(true) => None,
        Type::Leaf(Leaf::Timestamp) => Some(Format::DateTime),
        Type::Leaf(Leaf::Bytes) => Some(Format::Byte),
        Type::Leaf(Leaf::String) => annotations::format(site.field),
        _ => None,
    }
}
