//! The CRD that is being matched, reduced to what matters for that.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::descriptions;
use crate::schema::JsonType;

/// A field's schema.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Scalar(JsonType),
    /// An object that keeps whatever it is given.
    OpenObject,
    Reference,
    Secret,
    /// `{name, namespace}`, under a name that says it is a Secret.
    BasicAuth,
    Object(Properties),
    List(Box<Node>),
    Map(Box<Node>),
}

pub type Properties = BTreeMap<String, Property>;

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub node: Node,
    pub required: bool,
    pub default: Option<Value>,
    /// Whether it, or each element or value of it, has `format: byte`, or is described as base64.
    pub is_base64: bool,
    pub description: String,
}

impl Node {
    pub fn of(name: &str, schema: &Value) -> Self {
        let properties = properties(schema);
        let within = |names: &[&str]| properties.keys().all(|key| names.contains(&key.as_str()));
        let has = |name: &str| properties.contains_key(name);
        let is_open = schema["x-kubernetes-preserve-unknown-fields"] == true || schema["additionalProperties"] == true;
        match schema["type"].as_str() {
            Some("string") => Self::Scalar(JsonType::String),
            Some("boolean") => Self::Scalar(JsonType::Boolean),
            Some("integer") => Self::Scalar(JsonType::Integer),
            Some("number") => Self::Scalar(JsonType::Number),
            Some("array") => Self::List(Box::new(Self::of(name, &schema["items"]))),
            None if schema["x-kubernetes-int-or-string"] == true => Self::Scalar(JsonType::Unsigned),
            Some("object") if is_open => Self::OpenObject,
            Some("object") if schema["additionalProperties"].is_object() => {
                Self::Map(Box::new(Self::of(name, &schema["additionalProperties"])))
            }
            Some("object") if has("valueFrom") && within(&["value", "valueFrom"]) => Self::Secret,
            Some("object")
                if has("name") && within(&["name", "namespace"]) && name.to_lowercase().ends_with("secretref") =>
            {
                Self::BasicAuth
            }
            Some("object")
                if within(&["external", "name", "namespace", "kind"]) && (has("external") || name.ends_with("Ref")) =>
            {
                Self::Reference
            }
            Some("object") => Self::Object(properties),
            _ => Self::Scalar(JsonType::Any),
        }
    }

    /// The node beneath all lists and maps.
    pub fn innermost(&self) -> &Self {
        match self {
            Self::List(inner) | Self::Map(inner) => inner.innermost(),
            _ => self,
        }
    }

    /// As the `type` of an entry of `extraFields`.
    pub fn sketch(&self) -> Value {
        match self {
            Self::Scalar(JsonType::String) => "string".into(),
            Self::Scalar(JsonType::Boolean) => "boolean".into(),
            Self::Scalar(JsonType::Integer) => "integer".into(),
            Self::Scalar(JsonType::Number) => "number".into(),
            Self::Scalar(_) | Self::OpenObject | Self::Secret => "json".into(),
            Self::Reference | Self::BasicAuth => "ref".into(),
            Self::Object(properties) => {
                properties.iter().map(|(name, property)| (name, property.node.sketch())).collect()
            }
            Self::List(inner) => json!([inner.sketch()]),
            Self::Map(inner) => json!({"*": inner.sketch()}),
        }
    }
}

pub fn properties(schema: &Value) -> Properties {
    let property = |(name, inner): (&String, &Value)| {
        let required = schema["required"].as_array().is_some_and(|names| names.iter().any(|required| required == name));
        let is_base64 =
            [inner, &inner["items"], &inner["additionalProperties"]].iter().any(|of| of["format"] == "byte");
        let (default, description) = (inner.get("default").cloned(), descriptions::of(inner));
        let is_base64 = is_base64 || description.to_lowercase().contains("base64");
        (name.clone(), Property { node: Node::of(name, inner), required, default, is_base64, description })
    };
    schema["properties"].as_object().into_iter().flatten().map(property).collect()
}
