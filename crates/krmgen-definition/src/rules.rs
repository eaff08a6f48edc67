//! How the fields of a resource behave.

use std::collections::BTreeMap;

use prost_reflect::FieldDescriptor;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Derivation, Text, is_default};

/// The rules of each field that has any, keyed by proto path or by the field's full name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rules(pub BTreeMap<String, FieldRules>);

impl Rules {
    /// The rules of `field`, found at the proto path `path`. Those of the path replace those of the full name.
    pub fn of(&self, path: &str, field: &FieldDescriptor) -> &FieldRules {
        self.0.get(path).or_else(|| self.0.get(field.full_name())).unwrap_or(&NO_RULES)
    }

    /// Whether some field has rules that pass `test`.
    pub fn any(&self, test: impl Fn(&FieldRules) -> bool) -> bool {
        self.0.values().any(test)
    }
}

static NO_RULES: FieldRules = FieldRules {
    output_only: false,
    required: false,
    wrongly_required: false,
    immutable: false,
    unreadable: false,
    secret: false,
    sensitive: false,
    unordered: false,
    resource_name: false,
    keep_on_remove: None,
    list_key: Vec::new(),
    service_keys: Vec::new(),
    service_members: Vec::new(),
    service_assigned: false,
    create_default: None,
    excludes: Vec::new(),
    alias: false,
    reads_as: BTreeMap::new(),
    advances_by: None,
    sent_after_create: false,
    sent_only_on_edit: false,
    added: false,
    derived: None,
    append_only: false,
    mock_value: None,
};

/// How one field behaves. `output_only`, `immutable`, `unreadable` and `secret` hold for all beneath it too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct FieldRules {
    /// The service sets it.
    #[serde(skip_serializing_if = "is_default")]
    pub output_only: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    /// The protos mark it required, and config says that it is not.
    #[serde(skip_serializing_if = "is_default")]
    pub wrongly_required: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub immutable: bool,
    /// The service does not return what was sent.
    #[serde(skip_serializing_if = "is_default")]
    pub unreadable: bool,
    /// Its value is never shown.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
    /// Its name suggests a credential. It is never shown either, and keeps the plain form that it has in the CRD.
    #[serde(skip_serializing_if = "is_default")]
    pub sensitive: bool,
    /// A list that compares as a set.
    #[serde(skip_serializing_if = "is_default")]
    pub unordered: bool,
    /// Strings that compare as resource names: full or relative, by project number or id.
    #[serde(skip_serializing_if = "is_default")]
    pub resource_name: bool,
    /// Whether it keeps its value when removed from the spec. None leaves that to the kind.
    #[serde(skip_serializing_if = "is_default")]
    pub keep_on_remove: Option<bool>,
    /// The fields that identify an element of this list. Elements are then matched and merged by them.
    #[serde(skip_serializing_if = "is_default")]
    pub list_key: Vec<String>,
    /// Keys of this map that the service owns. A trailing `*` matches any rest.
    #[serde(skip_serializing_if = "is_default")]
    pub service_keys: Vec<String>,
    /// Members that the service adds to this list, by value or by their first key. A trailing `*` matches any rest.
    #[serde(skip_serializing_if = "is_default")]
    pub service_members: Vec<String>,
    /// The spec may give it, but the service picks it.
    #[serde(skip_serializing_if = "is_default")]
    pub service_assigned: bool,
    /// Proto JSON that is sent when the message around it is new and the spec does not give it. See [`fill_default`].
    #[serde(skip_serializing_if = "is_default")]
    pub create_default: Option<Value>,
    /// Proto paths, from the message around it, that are left to the service while the spec gives this field.
    #[serde(skip_serializing_if = "is_default")]
    pub excludes: Vec<String>,
    /// A string that the service makes more exact, as `2.1` becomes `2.1.35`.
    #[serde(skip_serializing_if = "is_default")]
    pub alias: bool,
    /// For a value that is sent, others that a read may show. A trailing `*` matches any rest.
    #[serde(skip_serializing_if = "is_default")]
    pub reads_as: BTreeMap<String, Vec<String>>,
    /// For a time: the duration beside it by which the service moves it on.
    #[serde(skip_serializing_if = "is_default")]
    pub advances_by: Option<String>,
    /// Create does not take it, so the update that follows sends it.
    #[serde(skip_serializing_if = "is_default")]
    pub sent_after_create: bool,
    /// An unreadable field that is sent again only when its input changes.
    #[serde(skip_serializing_if = "is_default")]
    pub sent_only_on_edit: bool,
    /// Config added it to the message. The service does not know it, so no request's body holds it.
    #[serde(skip_serializing_if = "is_default")]
    pub added: bool,
    /// For an added output: how it is worked out.
    #[serde(skip_serializing_if = "is_default")]
    pub derived: Option<Derivation>,
    /// An added list of which only the new elements are sent.
    #[serde(skip_serializing_if = "is_default")]
    pub append_only: bool,
    /// What the mock fills in.
    #[serde(skip_serializing_if = "is_default")]
    pub mock_value: Option<Text>,
}

/// Replaces each `{word}` in the strings of a default. Fails with the first word that has no value.
pub fn fill_default(default: &Value, value_of: &impl Fn(&str) -> Option<String>) -> Result<Value, String> {
    Ok(match default {
        Value::String(template) => {
            let mut parts = template.split('{');
            let mut text = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
                match part.split_once('}').filter(|(word, _)| is_word(word)) {
                    Some((word, rest)) => text.extend([value_of(word).ok_or(word)?.as_str(), rest]),
                    None => text.extend(["{", part]),
                }
            }
            text.into()
        }
        Value::Array(items) => items.iter().map(|item| fill_default(item, value_of)).collect::<Result<_, _>>()?,
        Value::Object(members) => {
            let filled = members.iter().map(|(name, member)| Ok((name.clone(), fill_default(member, value_of)?)));
            filled.collect::<Result<_, String>>()?
        }
        other => other.clone(),
    })
}
