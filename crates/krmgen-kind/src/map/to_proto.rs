//! From KRM values to prost's. A value that does not fit is reported to the scope, and gives a placeholder.
#![allow(clippy::ptr_arg, clippy::trivially_copy_pass_by_ref, reason = "every converter is a `Convert`")]

use std::collections::BTreeMap;
use std::str::FromStr;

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
pub type Convert<Krm, Proto> = fn(&Scope<'_>, &Krm) -> Proto;

/// Copies a value that has the same type on both sides.
pub fn same<T: Clone>(_: &Scope<'_>, value: &T) -> T {
    value.clone()
}

/// Narrows to an `int32`. A value out of range is a mistake.
pub fn int32(scope: &Scope<'_>, value: &i64) -> i32 {
    scope.require((*value).try_into().ok(), "must be from -2147483648 to 2147483647")
}

/// Narrows to a `uint32`. A value out of range is a mistake.
pub fn uint32(scope: &Scope<'_>, value: &i64) -> u32 {
    scope.require((*value).try_into().ok(), "must be from 0 to 4294967295")
}

/// Rounds to the nearest `float`. A value too large for one is a mistake.
pub fn float(scope: &Scope<'_>, value: &f64) -> f32 {
    // Through text, since rounding twice can miss the nearest float.
    let nearest = value.to_string().parse::<f32>().ok();
    scope.require(nearest.filter(|float| float.is_finite() == value.is_finite()), "is too large for a 32-bit float")
}

/// Decodes base64.
pub fn bytes(scope: &Scope<'_>, value: &String) -> Vec<u8> {
    scope.require(STANDARD.decode(value).ok(), "must be base64")
}

/// Takes text as its UTF-8 bytes.
pub fn text(_: &Scope<'_>, value: &String) -> Vec<u8> {
    value.clone().into_bytes()
}

/// Takes a value's name in either case, or the digits of one that is newer than the protos. An empty string is the default value.
pub fn enumeration(scope: &Scope<'_>, value: &String, name: &str) -> i32 {
    let Some(descriptor) = scope.pool().get_enum_by_name(name) else {
        return scope.require(None, "has a type that the descriptors lack; run `krmgen generate`");
    };
    let known = descriptor.get_value_by_name(value).or_else(|| descriptor.get_value_by_name(&value.to_uppercase()));
    let known = known.map(|known| known.number());
    known.or_else(|| value.parse().ok()).or(value.is_empty().then_some(0)).unwrap_or_else(|| {
        let names: Vec<_> = descriptor.values().map(|known| known.name().to_owned()).collect();
        scope.require(None, &format!("must be one of {}", names.join(", ")))
    })
}

/// Reads an RFC 3339 time.
pub fn timestamp(scope: &Scope<'_>, value: &String) -> Timestamp {
    scope.require(value.parse().ok(), "must be an RFC 3339 time, such as 2030-01-31T12:00:00Z")
}

/// Reads a duration, such as `90s`, `0.5s` or `1h30m`.
pub fn duration(scope: &Scope<'_>, value: &String) -> Duration {
    scope.require(clock_duration(value), "must be a duration, such as 90s, 0.5s or 1h30m")
}

/// Proto JSON's seconds, after the hours and minutes that Kubernetes' own durations allow.
fn clock_duration(text: &str) -> Option<Duration> {
    let (mut rest, mut whole) = (text, 0_i64);
    for (unit, seconds) in [('h', 3600), ('m', 60)] {
        if let Some((count, after)) = rest.split_once(unit) {
            whole += i64::from(count.parse::<u32>().ok()?) * seconds;
            rest = after;
        }
    }
    if rest.len() == text.len() {
        return text.parse().ok();
    }
    let part: Duration = if rest.is_empty() { Duration::default() } else { rest.parse().ok()? };
    (!rest.starts_with('-')).then_some(Duration { seconds: part.seconds.checked_add(whole)?, ..part })
}

/// Reads paths with commas between them.
pub fn field_mask(_: &Scope<'_>, value: &String) -> FieldMask {
    FieldMask { paths: value.split(',').map(str::trim).filter(|path| !path.is_empty()).map(str::to_owned).collect() }
}

/// Takes any JSON as a `google.protobuf.Value`.
pub fn json_value(scope: &Scope<'_>, value: &Value) -> prost_types::Value {
    let kind = match value {
        Value::Null => Kind::NullValue(0),
        Value::Bool(flag) => Kind::BoolValue(*flag),
        Value::Number(_) => Kind::NumberValue(f64::read(scope, value)),
        Value::String(text) => Kind::StringValue(text.clone()),
        Value::Array(_) => Kind::ListValue(json_list(scope, value)),
        Value::Object(_) => Kind::StructValue(json_object(scope, value)),
    };
    prost_types::Value { kind: Some(kind) }
}

/// Takes a JSON object as a `google.protobuf.Struct`.
pub fn json_object(scope: &Scope<'_>, value: &Value) -> Struct {
    crate::json::expect_object(scope, value);
    let members = value.as_object().into_iter().flatten();
    Struct { fields: members.map(|(key, member)| (key.clone(), json_value(scope, member))).collect() }
}

/// Takes a JSON array as a `google.protobuf.ListValue`.
pub fn json_list(scope: &Scope<'_>, value: &Value) -> ListValue {
    ListValue { values: list(scope, &Vec::read(scope, value), json_value) }
}

/// Gives the resource name of a reference that has been resolved to `{external}`.
pub fn reference(scope: &Scope<'_>, value: &Reference) -> String {
    scope.require(value.external.clone(), "needs `name` or `external`")
}

/// Gives the text of a secret that has been resolved to `{value}`.
pub fn secret(scope: &Scope<'_>, value: &SecretValue) -> String {
    scope.require(value.value.clone(), "needs `value` or `valueFrom`")
}

/// Reads the message `name` from its proto JSON.
pub fn proto_json<Proto: Message + Default>(scope: &Scope<'_>, value: &Value, name: &str) -> Proto {
    let descriptor = scope.pool().get_message_by_name(name);
    match descriptor.map(|descriptor| DynamicMessage::deserialize(descriptor, value)) {
        Some(Err(error)) => scope.require(None, &format!("is not the JSON of a {name}: {error}")),
        message => scope.require(message.and_then(|m| m.ok()?.transcode_to().ok()), "cannot be converted"),
    }
}

/// Converts a scalar whose KRM type is not its usual one to the usual one.
pub fn retype<Shown: Scalar, Usual: Scalar>(scope: &Scope<'_>, value: &Shown) -> Usual {
    scope.require(super::convert(value), Usual::EXPECTED)
}

/// The usual value that a shown one means, by a table of such pairs. None if it means that the field is unset.
pub fn translate<Shown: Scalar, Usual: Scalar>(
    scope: &Scope<'_>,
    value: &Shown,
    table: &[(&str, &str)],
) -> Option<Usual> {
    let value = value.to_string();
    let meant = table.iter().find(|(shown, _)| shown.eq_ignore_ascii_case(&value)).map(|(_, meant)| *meant);
    if meant.is_none() && !value.is_empty() {
        let known: Vec<_> = table.iter().map(|(shown, _)| *shown).collect();
        scope.fail(&format!("must be one of {}", known.join(", ")));
    }
    meant.filter(|meant| !meant.is_empty())?.parse().ok()
}

/// Makes a nested message, and has `fill` set its fields.
pub fn message<Krm, Proto: Default>(scope: &Scope<'_>, value: &Krm, fill: fn(&Scope<'_>, &Krm, &mut Proto)) -> Proto {
    let mut proto = Proto::default();
    fill(scope, value, &mut proto);
    proto
}

/// Converts each element. A mistake has the element's index in its path.
pub fn list<Krm, Proto>(scope: &Scope<'_>, values: &[Krm], convert: Convert<Krm, Proto>) -> Vec<Proto> {
    let mut list = Vec::new();
    for value in values {
        list.push(convert(&scope.index(list.len()), value));
    }
    list
}

/// Converts each value, and parses its key as the proto map's key type.
pub fn map<Key: FromStr + Ord + Default, Krm, Proto>(
    scope: &Scope<'_>,
    values: &BTreeMap<String, Krm>,
    convert: Convert<Krm, Proto>,
) -> BTreeMap<Key, Proto> {
    let mut map = BTreeMap::new();
    for (key, value) in values {
        let scope = scope.field(key);
        map.insert(scope.require(key.parse().ok(), "is not a key of this map's type"), convert(&scope, value));
    }
    map
}

/// Builds a map from a list of its entries.
pub fn entries<Krm, Key: Ord + Default, Proto: Default>(
    scope: &Scope<'_>,
    values: &[Krm],
    fill: fn(&Scope<'_>, &Krm, &mut Entry<Key, Proto>),
) -> BTreeMap<Key, Proto> {
    let mut map = BTreeMap::new();
    for (index, value) in values.iter().enumerate() {
        let scope = scope.index(index);
        let entry = message(&scope, value, fill);
        if map.insert(entry.key, entry.value).is_some() {
            scope.fail("repeats the key of an earlier entry");
        }
    }
    map
}

/// The element of a list that stands for a singular field.
pub fn only<'a, Krm>(scope: &Scope<'_>, values: &'a [Krm]) -> Option<&'a Krm> {
    if values.len() > 1 {
        scope.fail("takes at most one element");
    }
    values.first()
}

/// As [`secret`], for a field of bytes.
pub fn secret_bytes(scope: &Scope<'_>, value: &SecretValue) -> Vec<u8> {
    secret(scope, value).into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_take_hours_and_minutes() {
        let parts = |text| clock_duration(text).map(|duration| (duration.seconds, duration.nanos));
        assert_eq!(parts("-0.5s"), Some((0, -500_000_000)));
        assert_eq!(parts("1h0m0s"), Some((3600, 0)));
        assert_eq!(parts("2m0.25s"), Some((120, 250_000_000)));
        assert_eq!(parts("24h"), Some((86_400, 0)));
        for wrong in ["", "90", "100ms", "1m1h", "1h-5s", "-1h", "1d"] {
            assert_eq!(parts(wrong), None, "{wrong}");
        }
    }
}
