//! What the API server checks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::Switch;
use crate::Place;

/// What the API server checks. In a list or a map, the checks of a string or a number apply to each element.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Validation {
    /// A regular expression for a string.
    pub pattern: Option<String>,
    /// The fewest characters.
    pub min_length: Option<u32>,
    /// The most characters.
    pub max_length: Option<u32>,
    /// The form of a string. Inferred for timestamps and bytes, and from `field_info`.
    pub format: Option<Format>,
    /// The least number.
    pub minimum: Option<Number>,
    /// The greatest number.
    pub maximum: Option<Number>,
    /// Whether `minimum` itself is refused.
    pub exclusive_minimum: Option<bool>,
    /// Whether `maximum` itself is refused.
    pub exclusive_maximum: Option<bool>,
    /// What a number must be a multiple of.
    pub multiple_of: Option<Number>,
    /// The only values allowed. `true` takes the names of the proto's enum.
    #[serde(rename = "enum")]
    pub allowed: Option<Switch<Vec<Value>>>,
    /// The fewest elements of a list or entries of a map.
    pub min_items: Option<u32>,
    /// The most elements of a list or entries of a map.
    pub max_items: Option<u32>,
    /// How server-side apply merges a list. `set` and `map` also refuse duplicates.
    pub list_type: Option<ListType>,
    /// The fields in the CRD that identify an element, for `listType: map`. By default those of `listKey`.
    pub list_map_keys: Vec<String>,
    /// CEL rules, in which `self` is the field's whole value.
    pub rules: Vec<Rule>,
    /// Further patterns that a string must match. This and the next two come only from the protos.
    #[serde(skip)]
    pub more_patterns: Vec<String>,
    #[serde(skip)]
    pub refused_patterns: Vec<String>,
    #[serde(skip)]
    pub refused: Vec<Value>,
}

impl Validation {
    /// These checks over those of `base`, whose rules come first.
    pub(crate) fn over(self, base: Self) -> Self {
        Self {
            pattern: self.pattern.or(base.pattern),
            min_length: self.min_length.or(base.min_length),
            max_length: self.max_length.or(base.max_length),
            format: self.format.or(base.format),
            minimum: self.minimum.or(base.minimum),
            maximum: self.maximum.or(base.maximum),
            exclusive_minimum: self.exclusive_minimum.or(base.exclusive_minimum),
            exclusive_maximum: self.exclusive_maximum.or(base.exclusive_maximum),
            multiple_of: self.multiple_of.or(base.multiple_of),
            allowed: self.allowed.or(base.allowed),
            min_items: self.min_items.or(base.min_items),
            max_items: self.max_items.or(base.max_items),
            list_type: self.list_type.or(base.list_type),
            list_map_keys: if self.list_map_keys.is_empty() { base.list_map_keys } else { self.list_map_keys },
            rules: [base.rules, self.rules].concat(),
            more_patterns: [base.more_patterns, self.more_patterns].concat(),
            refused_patterns: [base.refused_patterns, self.refused_patterns].concat(),
            refused: [base.refused, self.refused].concat(),
        }
    }

    /// Whether a scalar passes. CEL is not run, and a format refuses only the empty string.
    pub fn admits(&self, value: &Value) -> bool {
        let is_same = |other: &Value| other == value || value.is_number() && other.as_f64() == value.as_f64();
        if self.allowed_values().is_some_and(|values| !values.iter().any(is_same)) || self.refused.iter().any(is_same) {
            return false;
        }
        if let Value::String(text) = value {
            let matches = |pattern: &String| regex::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text));
            let length = u32::try_from(text.chars().count()).unwrap_or(u32::MAX);
            return (self.min_length.unwrap_or(0)..=self.max_length.unwrap_or(u32::MAX)).contains(&length)
                && (self.format.is_none() || length > 0)
                && self.pattern.iter().chain(&self.more_patterns).all(matches)
                && !self.refused_patterns.iter().any(matches);
        }
        let bound = |bound: &Option<Number>| bound.as_ref().and_then(Number::as_f64);
        let below = |low: f64, high: f64, exclusive| if exclusive == Some(true) { low < high } else { low <= high };
        value.as_f64().is_none_or(|number| {
            bound(&self.minimum).is_none_or(|least| below(least, number, self.exclusive_minimum))
                && bound(&self.maximum).is_none_or(|most| below(number, most, self.exclusive_maximum))
                && bound(&self.multiple_of).is_none_or(|step| (number / step).fract() == 0.0)
        })
    }

    /// The only values allowed, if they are limited.
    pub fn allowed_values(&self) -> Option<&[Value]> {
        match &self.allowed {
            Some(Switch::Set(values)) => Some(values),
            _ => None,
        }
    }
}

/// The form of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    DateTime,
    Date,
    Duration,
    Byte,
    Uuid,
    Ip,
    Ipv4,
    Ipv6,
    Cidr,
    Mac,
    Hostname,
    Email,
    Uri,
}

/// How server-side apply merges a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ListType {
    Atomic,
    Set,
    Map,
}

/// A check in CEL.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    /// What must hold of `self`, by the names in the CRD. With `oldSelf` it is a check of each change.
    #[serde(rename = "rule")]
    pub expression: String,
    /// What people are told when it does not hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// What programs are told. By default `FieldValueInvalid`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    /// The field beneath `self` to blame, such as `.period`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_path: Option<String>,
    #[serde(skip)]
    pub(crate) place: Place,
}

/// Why the API server refuses an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub enum Reason {
    #[serde(rename = "FieldValueInvalid")]
    Invalid,
    #[serde(rename = "FieldValueForbidden")]
    Forbidden,
    #[serde(rename = "FieldValueRequired")]
    Required,
    #[serde(rename = "FieldValueDuplicate")]
    Duplicate,
}
