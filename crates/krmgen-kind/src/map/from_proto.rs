//! From prost's values to KRM's. Nothing that a service returns fails a read: what KRM cannot hold is left out.
#![allow(clippy::ptr_arg, clippy::trivially_copy_pass_by_ref, reason = "every converter is a `Convert`")]

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use prost::Message;
use prost_reflect::DynamicMessage;
use prost_types::value::Kind;
use prost_types::{Duration, FieldMask, ListValue, Struct, Timestamp};
use serde_json::Value;

use super::{Entry, Scalar};
use crate::json::Json;
use crate::{Reference, Scope, SecretValue};

/// Converts one value.
pub type Convert<Proto, Krm> = fn(&Scope<'_>, &Proto) -> Option<Krm>;

/// Copies a value that has the same type on both sides.
pub fn same<T: Clone>(_: &Scope<'_>, value: &T) -> Option<T> {
    Some(value.clone())
}

/// Widens an `int32`.
pub fn int32(_: &Scope<'_>, value: &i32) -> Option<i64> {
    Some((*value).into())
}

/// Widens a `uint32`.
pub fn uint32(_: &Scope<'_>, value: &u32) -> Option<i64> {
    Some((*value).into())
}

/// Widens a `float`, keeping its shortest decimal form.
pub fn float(_: &Scope<'_>, value: &f32) -> Option<f64> {
    // Through text, so that 0.1 does not become 0.10000000149011612.
    value.to_string().parse().ok()
}

/// Gives bytes as base64.
pub fn bytes(_: &Scope<'_>, value: &Vec<u8>) -> Option<String> {
    Some(STANDARD.encode(value))
}

/// Gives bytes as text. None unless they are UTF-8.
pub fn text(_: &Scope<'_>, value: &Vec<u8>) -> Option<String> {
    String::from_utf8(value.clone()).ok()
}

/// Gives a value's name. Of one that is newer than the protos, gRPC tells only the digits.
pub fn enumeration(scope: &Scope<'_>, value: &i32, name: &str) -> Option<String> {
    let known = scope.pool().get_enum_by_name(name)?.get_value(*value);
    let name = known.map(|known| known.name().to_owned()).or_else(|| crate::new_enums::name_of(*value));
    Some(name.unwrap_or_else(|| value.to_string()))
}

/// Gives an RFC 3339 time. None outside the years 1 to 9999.
pub fn timestamp(_: &Scope<'_>, value: &Timestamp) -> Option<String> {
    const YEARS_1_TO_9999: std::ops::Range<i64> = -62_135_596_800..253_402_300_800;
    YEARS_1_TO_9999.contains(&value.seconds).then(|| value.to_string())
}

/// Gives seconds, such as `1.500s`. None beyond the ten thousand years that protobuf allows.
pub fn duration(_: &Scope<'_>, value: &Duration) -> Option<String> {
    const TEN_THOUSAND_YEARS: u64 = 315_576_000_000;
    (value.seconds.unsigned_abs() <= TEN_THOUSAND_YEARS).then(|| value.to_string())
}

/// Joins the paths with commas.
pub fn field_mask(_: &Scope<'_>, value: &FieldMask) -> Option<String> {
    Some(value.paths.join(","))
}

/// Gives a `google.protobuf.Value` as JSON. None for null.
pub fn json_value(scope: &Scope<'_>, value: &prost_types::Value) -> Option<Value> {
    match value.kind.as_ref()? {
        Kind::NullValue(_) => None,
        Kind::BoolValue(flag) => Some((*flag).into()),
        Kind::NumberValue(number) => Some(json_number(*number)),
        Kind::StringValue(text) => Some(text.as_str().into()),
        Kind::ListValue(list) => json_list(scope, list),
        Kind::StructValue(object) => json_object(scope, object),
    }
}

/// The API server stores 1.0 as 1, so a status that held the former would never look current.
fn json_number(number: f64) -> Value {
    let whole = number.to_string().parse::<i64>().ok().filter(|whole| whole.unsigned_abs() < 1 << 53);
    whole.map_or_else(|| number.into(), Value::from)
}

/// Gives a `google.protobuf.Struct` as a JSON object.
pub fn json_object(scope: &Scope<'_>, value: &Struct) -> Option<Value> {
    Some(value.fields.iter().map(|(key, member)| (key, json_value(scope, member))).collect())
}

/// Gives a `google.protobuf.ListValue` as a JSON array.
pub fn json_list(scope: &Scope<'_>, value: &ListValue) -> Option<Value> {
    Some(value.values.iter().map(|element| json_value(scope, element)).collect())
}

/// Gives a resource name as `{external}`.
pub fn reference(_: &Scope<'_>, value: &String) -> Option<Reference> {
    Some(Reference { external: Some(value.clone()), ..Reference::default() })
}

/// Gives a sensitive string as `{value}`, unredacted.
pub fn secret(_: &Scope<'_>, value: &String) -> Option<SecretValue> {
    Some(SecretValue { value: Some(value.clone()), value_from: None })
}

/// Gives the proto JSON of the message `name`.
pub fn proto_json(scope: &Scope<'_>, value: &impl Message, name: &str) -> Option<Value> {
    let descriptor = scope.pool().get_message_by_name(name)?;
    serde_json::to_value(DynamicMessage::decode(descriptor, value.encode_to_vec().as_slice()).ok()?).ok()
}

/// Converts a scalar from its usual KRM type to the one that it is shown as.
pub fn retype<Usual: Scalar, Shown: Scalar>(value: Option<Usual>) -> Option<Shown> {
    super::convert(&value?)
}

/// The shown value that means a usual one, by a table of such pairs.
pub fn translate<Usual: Scalar, Shown: Scalar>(value: Option<Usual>, table: &[(&str, &str)]) -> Option<Shown> {
    let value = value?.to_string();
    table.iter().find(|(_, meant)| *meant == value)?.0.parse().ok()
}

/// Converts each element, and leaves out those that give None.
pub fn list<Proto, Krm>(scope: &Scope<'_>, values: &[Proto], convert: Convert<Proto, Krm>) -> Option<Vec<Krm>> {
    let mut list = Vec::new();
    for value in values {
        if let Some(value) = convert(scope, value) {
            list.push(value);
        }
    }
    Some(list)
}

/// Converts each value, under its key as text.
pub fn map<Key: ToString, Proto, Krm>(
    scope: &Scope<'_>,
    values: &BTreeMap<Key, Proto>,
    convert: Convert<Proto, Krm>,
) -> Option<BTreeMap<String, Krm>> {
    let mut map = BTreeMap::new();
    for (key, value) in values {
        if let Some(value) = convert(scope, value) {
            map.insert(key.to_string(), value);
        }
    }
    Some(map)
}

/// Lists the entries of a map, in key order.
pub fn entries<Key: Clone, Proto: Clone, Krm>(
    scope: &Scope<'_>,
    values: &BTreeMap<Key, Proto>,
    convert: fn(&Scope<'_>, &Entry<Key, Proto>) -> Krm,
) -> Option<Vec<Krm>> {
    Some(values.iter().map(|(key, value)| convert(scope, &Entry { key: key.clone(), value: value.clone() })).collect())
}

/// An object that only groups fields is left out when none of them is set.
pub fn group<Krm: Json>(value: Krm) -> Option<Krm> {
    value.write().as_object().is_some_and(|members| !members.is_empty()).then_some(value)
}

/// As [`secret`], for bytes. None unless they are UTF-8.
pub fn secret_bytes(scope: &Scope<'_>, value: &Vec<u8>) -> Option<SecretValue> {
    secret(scope, &text(scope, value)?)
}
