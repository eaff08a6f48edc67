//! Whether a field of the CRD can stand for a proto field, and with which settings.

use prost_reflect::{FieldDescriptor, MessageDescriptor};
use serde_json::{Map, Value, json};

use super::foreign::{Node, Properties};
use super::likeness::plain;
use crate::protos::annotations;
use crate::resource::is_string;
use crate::schema::{JsonType, Leaf, element_kind, nested_message};

/// How a node shows a field.
#[derive(Default)]
pub struct Fit<'a> {
    /// Keys of the field's entry in `resource.yaml`.
    pub settings: Map<String, Value>,
    /// What is still to be matched with the field's message.
    pub inside: Option<(Properties, MessageDescriptor)>,
    /// What each value is, beneath any list or map.
    pub element: Option<&'a Node>,
}

impl Fit<'_> {
    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.settings.insert(key.to_owned(), value.into());
        self
    }
}

pub fn fit<'a>(node: &'a Node, field: &FieldDescriptor) -> Option<Fit<'a>> {
    let leaf = Leaf::of(&element_kind(field));
    let is_singular = !field.is_list() && !field.is_map();
    match node {
        Node::Scalar(JsonType::Any) if is_singular && leaf == Some(Leaf::Value) => Some(Fit::default()),
        Node::Scalar(JsonType::Any) => {
            let key = if is_singular { "type" } else { "itemType" };
            Some(
                if leaf.is_none() { Fit::default().with(key, "json") } else { Fit::default() }.with("schemaless", true),
            )
        }
        Node::OpenObject if field.is_map() => Some(Fit::default().with("schemaless", true)),
        Node::Map(inner) if field.is_map() => element(inner, field, "itemType"),
        // The CRD spells out the keys that it knows.
        Node::Object(known) if field.is_map() => known
            .values()
            .all(|key| element(&key.node, field, "").is_some_and(|fit| fit.settings.is_empty()))
            .then(Fit::default),
        Node::List(inner) if field.is_map() => entries(inner, field),
        Node::List(inner) if field.is_list() && leaf == Some(Leaf::String) && is_choice(inner) => {
            Some(Fit { element: Some(inner), ..Fit::default() })
        }
        Node::List(inner) if field.is_list() => element(inner, field, "itemType"),
        Node::List(_) if leaf == Some(Leaf::ListValue) => Some(Fit::default()),
        Node::List(inner) => Some(element(inner, field, "itemType")?.with("type", "list")),
        _ if field.is_list() => Some(element(node, field, "itemType")?.with("type", "single")),
        _ if is_singular => element(node, field, "type"),
        _ => None,
    }
}

/// Whether an object is a choice of ways to give one string, one of them a reference.
pub fn is_choice(node: &Node) -> bool {
    let Node::Object(options) = node else { return false };
    options.values().any(|option| option.node == Node::Reference)
        && options.values().all(|option| matches!(option.node, Node::Reference | Node::Scalar(JsonType::String)))
        && (options.len() == 1 || options.values().all(|option| !option.required))
}

/// `key` is the setting that retypes the value.
fn element<'a>(node: &'a Node, field: &FieldDescriptor, key: &str) -> Option<Fit<'a>> {
    let fit = Fit { element: Some(node), ..Fit::default() };
    let Some(message) = nested_message(field) else { return scalar(node, &Leaf::of(&element_kind(field))?, key) };
    match node {
        Node::Object(properties) => Some(Fit { inside: Some((properties.clone(), message)), ..fit }),
        Node::OpenObject => Some(fit.with(key, "json")),
        Node::Scalar(JsonType::Any) => Some(fit.with(key, "json").with("schemaless", true)),
        Node::Scalar(JsonType::Boolean)
            if key == "type" && message.fields().all(|inner| inner.kind() != prost_reflect::Kind::Bool) =>
        {
            Some(fit.with(key, "boolean"))
        }
        _ => {
            let inner = sole_value(&message, node)?;
            Some(scalar(node, &Leaf::of(&inner.kind())?, key)?.with("unwrap", inner.name()))
        }
    }
}

fn scalar<'a>(node: &'a Node, leaf: &Leaf, key: &str) -> Option<Fit<'a>> {
    let fit = Fit { element: Some(node), ..Fit::default() };
    match (node, leaf) {
        (Node::Reference, Leaf::String)
        | (Node::Secret, Leaf::String | Leaf::Bytes)
        | (Node::Object(_) | Node::OpenObject | Node::Map(_), Leaf::Struct)
        | (Node::Scalar(JsonType::Integer), Leaf::Uint64 | Leaf::Float | Leaf::Double)
        | (_, Leaf::Value) => Some(fit),
        (Node::Scalar(JsonType::Any), _) => Some(fit.with("schemaless", true)),
        (Node::Scalar(shown), _) if *shown == leaf.json_type() => Some(fit),
        (Node::Scalar(shown), _) if *shown != JsonType::Unsigned && leaf.can_be_shown_as(*shown) => {
            Some(fit.with(key, node.sketch()))
        }
        _ => None,
    }
}

/// The field of `message` that a reference or a scalar in its place stands for.
fn sole_value(message: &MessageDescriptor, node: &Node) -> Option<FieldDescriptor> {
    let fields: Vec<_> = message.fields().collect();
    if let [only] = fields.as_slice() {
        return Some(only.clone()).filter(|only| !only.is_list() && Leaf::of(&only.kind()).is_some());
    }
    let strings: Vec<_> = fields.into_iter().filter(|field| is_string(field) && *node == Node::Reference).collect();
    let named = || {
        ["name", "email", "uri", "id"].into_iter().find_map(|name| strings.iter().find(|field| field.name() == name))
    };
    let declared = strings.iter().find(|field| annotations::reference_type(field).is_some());
    declared.or_else(named).or(strings.first().filter(|_| strings.len() == 1)).cloned()
}

fn entries<'a>(entry: &'a Node, field: &FieldDescriptor) -> Option<Fit<'a>> {
    let Node::Object(properties) = entry else { return None };
    let message = nested_message(field);
    let in_value =
        |name: &str| message.iter().flat_map(MessageDescriptor::fields).any(|inner| plain(inner.name()) == plain(name));
    let mut keys: Vec<_> = properties
        .iter()
        .filter(|(name, key)| {
            matches!(key.node, Node::Scalar(_)) && (!in_value(name) || matches!(name.as_str(), "id" | "name"))
        })
        .collect();
    keys.sort_by_key(|(name, _)| (in_value(name), !matches!(name.as_str(), "key" | "name"), *name == "value"));
    let key = keys.first()?.0;
    let rest: Vec<_> = properties.iter().filter(|(name, _)| *name != key).collect();
    match rest.as_slice() {
        [(name, value)] if !in_value(name) => {
            Some(element(&value.node, field, "itemType")?.with("entries", json!({"key": key, "value": name})))
        }
        _ => {
            let inside = rest.into_iter().map(|(name, property)| (name.clone(), property.clone())).collect();
            Some(Fit { inside: Some((inside, message?)), ..Fit::default() }.with("entries", json!({"key": key})))
        }
    }
}
