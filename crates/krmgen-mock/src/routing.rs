//! Checks the `x-goog-request-params` header, as AIP-4222 defines it.

use std::collections::BTreeMap;

use prost_reflect::{DynamicMessage, MethodDescriptor, Value};
use tonic::Status;

use crate::fields;

type Pairs = BTreeMap<String, String>;

/// A method with neither annotation takes any header.
pub fn check(method: &MethodDescriptor, request: &DynamicMessage, header: Option<&str>) -> Result<(), Status> {
    let options = method.options();
    let (required, optional) = if let Some(Value::Message(rule)) = fields::option(&options, "google.api.routing") {
        (explicit(&rule, request), Pairs::new())
    } else if let Some(Value::Message(rule)) = fields::option(&options, "google.api.http") {
        // Clients differ in whether they read the additional bindings.
        let additional = fields::messages(&rule, "additional_bindings").flat_map(|rule| implicit(rule, request));
        (implicit(&rule, request), additional.collect())
    } else {
        return Ok(());
    };
    let sent = form_urlencoded::parse(header.unwrap_or_default().as_bytes()).into_owned();
    let sent: Vec<_> = sent.filter(|(_, value)| !value.is_empty()).collect();
    let all_right = sent.iter().all(|(key, value)| required.get(key).or(optional.get(key)) == Some(value));
    if all_right && required.keys().all(|key| sent.iter().any(|(sent, _)| sent == key)) {
        return Ok(());
    }
    let expected = form_urlencoded::Serializer::new(String::new()).extend_pairs(&required).finish();
    let found = header.map_or_else(|| "missing".to_owned(), |header| format!("'{header}'"));
    Err(Status::invalid_argument(format!("the x-goog-request-params header is {found}; send '{expected}'")))
}

/// Of several parameters with one key, the last that matches wins.
fn explicit(rule: &DynamicMessage, request: &DynamicMessage) -> Pairs {
    let pair = |parameter: &DynamicMessage| {
        let field = fields::text(parameter, "field")?;
        let value = fields::text(request, &field)?;
        match fields::text(parameter, "path_template") {
            Some(template) => capture(&template, &value),
            None => Some((field, value)),
        }
    };
    fields::messages(rule, "routing_parameters").filter_map(pair).collect()
}

fn implicit(rule: &DynamicMessage, request: &DynamicMessage) -> Pairs {
    let verbs = ["get", "put", "post", "delete", "patch", "custom.path"];
    let path = verbs.iter().find_map(|verb| fields::text(rule, verb)).unwrap_or_default();
    let variables = path.split('{').skip(1).filter_map(|rest| rest.split(['=', '}']).next());
    variables.filter_map(|variable| Some((variable.to_owned(), fields::text(request, variable)?))).collect()
}

/// The one variable of a template such as `projects/*/{zone=zones/*}/**`, and the part of `value` that it takes.
fn capture(template: &str, value: &str) -> Option<(String, String)> {
    let (before, rest) = template.split_once('{')?;
    let (variable, after) = rest.split_once('}')?;
    let (key, inside) = variable.split_once('=').unwrap_or((variable, "*"));
    let parts: Vec<_> = value.split('/').collect();
    let start = consume(before, &parts)?;
    let end = start + consume(inside, &parts[start..])?;
    let whole = end + consume(after, &parts[end..])? == parts.len();
    (whole && start < end).then(|| (key.to_owned(), parts[start..end].join("/")))
}

/// How many leading `parts` the segments of `pattern` take.
fn consume(pattern: &str, parts: &[&str]) -> Option<usize> {
    pattern.split('/').filter(|segment| !segment.is_empty()).try_fold(0, |taken, segment| match segment {
        "**" => Some(parts.len()),
        _ => parts.get(taken).filter(|part| segment == "*" || **part == segment).map(|_| taken + 1),
    })
}
