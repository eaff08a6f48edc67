//! Where a value lies in a spec, and how the small objects in it are read.

use krmgen_kind::FieldError;
use prost_reflect::MessageDescriptor;
use serde_json::Value;

use super::given::index_path;
use crate::message::join;

/// A position in the spec, and in the message unless the value travels beside it.
#[derive(Clone, Default)]
pub struct At {
    /// Such as `spec.rules[0].ttl`.
    pub spec: String,
    /// The JSON pointer within the spec.
    pub pointer: String,
    pub proto: Option<Proto>,
    /// Whether an object here may have unknown fields.
    pub open: bool,
}

#[derive(Clone)]
pub struct Proto {
    /// With list indices and map keys.
    pub exact: String,
    pub path: String,
    pub message: Option<MessageDescriptor>,
    /// Whether paths from here start in a map's entry, with `key` or `value`.
    pub entry: bool,
}

impl Proto {
    pub fn is_time(&self) -> bool {
        let name = self.message.as_ref().map(MessageDescriptor::full_name);
        matches!(name, Some("google.protobuf.Duration" | "google.protobuf.Timestamp"))
    }
}

impl At {
    pub fn member(&self, name: &str, proto: Option<Proto>) -> Self {
        let pointer = format!("{}/{}", self.pointer, name.replace('~', "~0").replace('/', "~1"));
        Self { spec: join(&self.spec, name), pointer, proto, open: self.open }
    }

    pub fn item(&self, index: usize, proto: Option<Proto>) -> Self {
        Self {
            spec: index_path(&self.spec, index),
            pointer: format!("{}/{index}", self.pointer),
            proto,
            open: self.open,
        }
    }

    pub fn proto_element(&self, exact: impl Fn(&str) -> String) -> Option<Proto> {
        self.proto.as_ref().map(|proto| Proto { exact: exact(&proto.exact), ..proto.clone() })
    }
}

/// The members of an object that may hold only these strings.
pub fn string_members<'v, const N: usize>(
    value: &'v Value,
    path: &str,
    names: [&str; N],
) -> Result<[Option<&'v str>; N], FieldError> {
    let mistake = |path: String, message: String| Err(FieldError { path, message });
    let Some(members) = value.as_object() else { return mistake(path.to_owned(), "must be an object".into()) };
    for (name, member) in members {
        if !names.contains(&name.as_str()) {
            return mistake(join(path, name), format!("unknown field; the fields here are {}", names.join(", ")));
        } else if !member.is_string() && !member.is_null() {
            return mistake(join(path, name), "must be a string".into());
        }
    }
    Ok(names.map(|name| value[name].as_str()))
}

/// Refuses what cannot be the name or namespace of an object, before it goes into a URL.
pub fn object_name<'v>(name: Option<&'v str>, path: &str) -> Result<&'v str, FieldError> {
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_' | ':');
    let valid = name.filter(|name| name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(plain));
    valid.ok_or_else(|| FieldError { path: path.to_owned(), message: "must be the name of a Kubernetes object".into() })
}
