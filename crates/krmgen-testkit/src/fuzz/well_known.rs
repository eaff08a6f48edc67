//! Random values of the `google.protobuf` messages that are not objects in KRM, within their valid ranges.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use arbitrary::{Error, Result, Unstructured};
use krmgen_definition::element_kind;
use krmgen_kind::fuzzer::Limit;
use prost_reflect::{DynamicMessage, MapKey, MessageDescriptor, ReflectMessage, Value};

use super::scalars::{self, Wanted};

/// The years 1 to 9999.
const TIMESTAMP_SECONDS: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;
/// Ten thousand years either way.
const DURATION_SECONDS: RangeInclusive<i64> = -315_576_000_000..=315_576_000_000;
const MASK_PATHS: &[&str] = &["name", "display_name", "cover.image_url"];
const JSON_DEPTH: usize = 3;

fn short_name(message: &MessageDescriptor) -> Option<&str> {
    message.full_name().strip_prefix("google.protobuf.")
}

pub(super) fn is_special(message: &MessageDescriptor) -> bool {
    matches!(short_name(message), Some("Timestamp" | "Duration" | "FieldMask"))
        || is_json(message)
        || is_wrapper(message)
}

pub(super) fn is_json(message: &MessageDescriptor) -> bool {
    matches!(short_name(message), Some("Struct" | "Value" | "ListValue"))
}

pub(super) fn is_wrapper(message: &MessageDescriptor) -> bool {
    short_name(message).is_some() && message.parent_file().name() == "google/protobuf/wrappers.proto"
}

pub(super) fn value(
    random: &mut Unstructured<'_>,
    descriptor: MessageDescriptor,
    wanted: Wanted<'_>,
) -> Result<DynamicMessage> {
    if is_json(&descriptor) {
        return json(random, descriptor, wanted, 0);
    }
    let mut message = DynamicMessage::new(descriptor.clone());
    match short_name(&descriptor) {
        Some("Timestamp") => set_time(&mut message, seconds(random, TIMESTAMP_SECONDS, wanted)?, nanos(random)?),
        Some("Duration") => {
            let seconds = seconds(random, DURATION_SECONDS, wanted)?;
            let negative = seconds < 0 || seconds == 0 && random.arbitrary()?;
            set_time(&mut message, seconds, if negative { -nanos(random)? } else { nanos(random)? });
        }
        Some("FieldMask") => {
            let length = random.int_in_range(usize::from(wanted.telling)..=MASK_PATHS.len())?;
            let paths = MASK_PATHS[..length].iter().map(|path| Value::String((*path).to_owned()));
            message.set_field_by_name("paths", Value::List(paths.collect()));
        }
        _ => {
            for field in descriptor.fields() {
                message.set_field(&field, scalars::value(random, &field.kind(), wanted)?);
            }
        }
    }
    Ok(message)
}

fn seconds(random: &mut Unstructured<'_>, range: RangeInclusive<i64>, wanted: Wanted<'_>) -> Result<i64> {
    let edges = [0, 1, -1, *range.start(), *range.end()];
    let seconds = if random.arbitrary()? { random.int_in_range(range)? } else { *random.choose(&edges)? };
    Ok(if wanted.telling && seconds == 0 { 1 } else { seconds })
}

fn nanos(random: &mut Unstructured<'_>) -> Result<i32> {
    let any = random.int_in_range(0..=999_999_999)?;
    random.choose(&[0, 1, 500_000_000, 999_999_999, any]).copied()
}

fn set_time(message: &mut DynamicMessage, seconds: i64, nanos: i32) {
    message.set_field_by_name("seconds", Value::I64(seconds));
    message.set_field_by_name("nanos", Value::I32(nanos));
}

/// A `Struct`, a `ListValue` or a `Value`.
fn json(
    random: &mut Unstructured<'_>,
    descriptor: MessageDescriptor,
    wanted: Wanted<'_>,
    depth: usize,
) -> Result<DynamicMessage> {
    let mut message = DynamicMessage::new(descriptor);
    let descriptor = message.descriptor();
    let field = random.choose_iter(descriptor.fields())?;
    let nested = |random: &mut Unstructured<'_>, wanted| {
        let inner = element_kind(&field).as_message().cloned().ok_or(Error::IncorrectFormat)?;
        json(random, inner, wanted, depth + 1).map(Value::Message)
    };
    let length = if depth < JSON_DEPTH { random.int_in_range(usize::from(wanted.telling)..=2)? } else { 0 };
    // A `Value` that is empty or not finite is no JSON. As a field it is left out; inside JSON it has no place.
    let may_vanish = depth == 0 && !wanted.telling && !wanted.has(Limit::ProtoJson);
    let value = match field.name() {
        "fields" => {
            let entry = |_| Ok((MapKey::String(scalars::text(random)?), nested(random, Wanted::ANYTHING)?));
            Value::Map((0..length).map(entry).collect::<Result<HashMap<_, _>>>()?)
        }
        "values" => Value::List((0..length).map(|_| nested(random, Wanted::ANYTHING)).collect::<Result<_>>()?),
        "struct_value" | "list_value" => nested(random, wanted)?,
        "null_value" if wanted.telling => {
            message.set_field_by_name("bool_value", Value::Bool(true));
            return Ok(message);
        }
        "null_value" if may_vanish && random.arbitrary()? => return Ok(message),
        "null_value" => Value::EnumNumber(0),
        "number_value" => {
            Value::F64(Some(scalars::double(random)?).filter(|n| may_vanish || n.is_finite()).unwrap_or(2.0))
        }
        _ => scalars::value(random, &field.kind(), Wanted::ANYTHING)?,
    };
    message.set_field(&field, value);
    Ok(message)
}
