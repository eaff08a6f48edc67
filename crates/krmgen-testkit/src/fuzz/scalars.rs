//! Random scalars, with the awkward values likely.

use arbitrary::{Arbitrary, Result, Unstructured};
use krmgen_kind::fuzzer::Limit;
use prost_reflect::{EnumDescriptor, Kind, Value};

/// What a value must be like.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'a> {
    pub(super) limits: &'a [Limit],
    /// Neither a default nor a value that KRM leaves out: losing it must show.
    pub(super) telling: bool,
}

impl Wanted<'_> {
    pub(super) const ANYTHING: Self = Self { limits: &[], telling: false };

    pub(super) fn has(self, limit: Limit) -> bool {
        self.limits.contains(&limit)
    }
}

const TEXTS: &[&str] =
    &["", "a", "null", "true", "007", " padded ", "two\nlines", "\"\\\0", "a.b/c[0]", "größe", "書物", "📚"];

pub(super) fn value(random: &mut Unstructured<'_>, kind: &Kind, wanted: Wanted<'_>) -> Result<Value> {
    let value = any_value(random, kind, wanted)?;
    Ok(if wanted.telling && (value.is_default(kind) || is_not_finite(&value)) { one(kind, wanted) } else { value })
}

pub(super) fn is_not_finite(value: &Value) -> bool {
    value.as_f64().or(value.as_f32().map(f64::from)).is_some_and(|number| !number.is_finite())
}

fn any_value(random: &mut Unstructured<'_>, kind: &Kind, wanted: Wanted<'_>) -> Result<Value> {
    Ok(match kind {
        Kind::Bool => Value::Bool(random.arbitrary()?),
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => Value::I32(edgy(random, &[0, 1, -1, i32::MIN, i32::MAX])?),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => Value::I64(integer(random)?),
        Kind::Uint32 | Kind::Fixed32 => Value::U32(edgy(random, &[0, 1, 1 << 31, u32::MAX])?),
        Kind::Uint64 | Kind::Fixed64 if wanted.has(Limit::Integer) => {
            Value::U64((integer(random)? & i64::MAX).unsigned_abs())
        }
        Kind::Uint64 | Kind::Fixed64 => Value::U64(edgy(random, &[0, 1, (1 << 63) - 1, 1 << 63, u64::MAX])?),
        Kind::Float if wanted.has(Limit::Integer) => Value::F32(edgy::<i16>(random, &[0, 1, -1])?.into()),
        Kind::Double if wanted.has(Limit::Integer) => Value::F64(edgy::<i32>(random, &[0, 1, -1])?.into()),
        Kind::Float => Value::F32(edgy(
            random,
            &[0.0, 0.1, -1.0, f32::MIN, f32::MAX, f32::MIN_POSITIVE, f32::NAN, f32::INFINITY, f32::NEG_INFINITY],
        )?),
        Kind::Double => Value::F64(double(random)?),
        Kind::String if wanted.has(Limit::Integer) => Value::String(integer(random)?.to_string()),
        Kind::String if wanted.has(Limit::Number) => Value::String(format!("{}.5", random.arbitrary::<i32>()?)),
        Kind::String if wanted.has(Limit::Boolean) => Value::String(random.arbitrary::<bool>()?.to_string()),
        Kind::String => Value::String(text(random)?),
        Kind::Bytes if wanted.has(Limit::Text) => Value::Bytes(text(random)?.into()),
        Kind::Bytes => {
            let length = random.int_in_range(0..=7)?;
            Value::Bytes(random.arbitrary::<[u8; 7]>()?[..length].to_vec().into())
        }
        Kind::Enum(values) => Value::EnumNumber(enum_number(random, values, wanted)?),
        Kind::Message(_) => Value::default_value(kind),
    })
}

/// A plain value that is not the default.
fn one(kind: &Kind, wanted: Wanted<'_>) -> Value {
    match (Value::default_value(kind), kind) {
        (Value::Bool(_), _) => Value::Bool(true),
        (Value::I32(_), _) => Value::I32(1),
        (Value::I64(_), _) => Value::I64(1),
        (Value::U32(_), _) => Value::U32(1),
        (Value::U64(_), _) => Value::U64(1),
        (Value::F32(_), _) => Value::F32(1.0),
        (Value::F64(_), _) => Value::F64(1.0),
        (Value::String(_), _) => Value::String("a".to_owned()),
        (Value::Bytes(_), _) => Value::Bytes("a".into()),
        (Value::EnumNumber(default), Kind::Enum(values)) if !is_only_null(values, wanted) => {
            let other = values.values().map(|value| value.number()).find(|number| *number != default);
            Value::EnumNumber(other.unwrap_or(default ^ 1))
        }
        (default, _) => default,
    }
}

/// One of `edges` half of the time.
fn edgy<'a, T: Arbitrary<'a> + Copy>(random: &mut Unstructured<'a>, edges: &[T]) -> Result<T> {
    if random.arbitrary()? { random.arbitrary() } else { random.choose(edges).copied() }
}

fn integer(random: &mut Unstructured<'_>) -> Result<i64> {
    edgy(random, &[0, 1, -1, (1 << 53) + 1, i64::MIN, i64::MAX])
}

pub(super) fn double(random: &mut Unstructured<'_>) -> Result<f64> {
    edgy(random, &[0.0, 0.1, -1.0, f64::MIN, f64::MAX, f64::MIN_POSITIVE, f64::NAN, f64::INFINITY, f64::NEG_INFINITY])
}

pub(super) fn text(random: &mut Unstructured<'_>) -> Result<String> {
    if random.arbitrary()? {
        return Ok(random.choose(TEXTS)?.to_string());
    }
    let length = random.int_in_range(1..=6)?;
    (0..length).map(|_| random.int_in_range(b'a'..=b'z').map(char::from)).collect()
}

fn enum_number(random: &mut Unstructured<'_>, values: &EnumDescriptor, wanted: Wanted<'_>) -> Result<i32> {
    if wanted.has(Limit::Declared) {
        let declared: Vec<_> = values.values().skip(1).map(|value| value.number()).collect();
        return random.choose(&declared).copied();
    }
    if !is_only_null(values, wanted) && random.ratio(1, 5)? {
        return edgy(random, &[-1, 9999, i32::MIN, i32::MAX]);
    }
    Ok(random.choose_iter(values.values())?.number())
}

/// Proto JSON writes every number of this enum as null.
fn is_only_null(values: &EnumDescriptor, wanted: Wanted<'_>) -> bool {
    wanted.has(Limit::ProtoJson) && values.full_name() == "google.protobuf.NullValue"
}
