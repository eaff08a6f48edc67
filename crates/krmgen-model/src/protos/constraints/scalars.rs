//! The rules of numbers, strings, booleans and enums.

use prost_reflect::{EnumDescriptor, Value};
use serde_json::{Number, Value as Json, json};

use super::rules::Rules;
use crate::config::{Format, Switch, Validation};
use crate::schema::{JsonType, Leaf};

/// The fields of `FieldRules` that hold the rules of a scalar.
pub const TYPES: [&str; 16] = [
    "float", "double", "int32", "int64", "uint32", "uint64", "sint32", "sint64", "fixed32", "fixed64", "sfixed32",
    "sfixed64", "bool", "string", "bytes", "enum",
];

const FORMATS: [(&str, Format); 7] = [
    ("email", Format::Email),
    ("ip", Format::Ip),
    ("ip_with_prefixlen", Format::Cidr),
    ("ipv4", Format::Ipv4),
    ("ipv6", Format::Ipv6),
    ("uri", Format::Uri),
    ("uuid", Format::Uuid),
];

const PATTERNS: [(&str, &str); 3] = [
    // The API server's own `hostname` refuses names such as `db-eu-1`.
    ("hostname", r"^[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?)*\.?$"),
    ("tuuid", "^[0-9A-Fa-f]{32}$"),
    ("ulid", "^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$"),
];

/// The API server keeps a CRD's numbers as doubles.
const LARGEST_EXACT: u64 = 1 << 53;

/// What the service sees where a manifest has nothing.
pub fn zero(leaf: &Leaf) -> Option<Json> {
    match (leaf, leaf.json_type()) {
        (Leaf::Enum(values), _) => Some(json!(values.default_value().name())),
        (Leaf::String | Leaf::Bytes, _) => Some(json!("")),
        (_, JsonType::Boolean) => Some(json!(false)),
        (_, JsonType::Integer | JsonType::Unsigned | JsonType::Number) => Some(json!(0)),
        _ => None,
    }
}

/// Whether a least length refuses an empty value, even if it counts bytes and so makes no check.
pub fn needs_content(rules: &Rules) -> bool {
    ["len", "len_bytes", "min_bytes", "min_len"].iter().any(|name| rules.peek(name).and_then(Value::as_u64) > Some(0))
}

pub fn read(leaf: Option<&Leaf>, rules: &mut Rules, checks: &mut Validation) {
    match leaf.map(|leaf| (leaf, leaf.json_type())) {
        Some((Leaf::Enum(values), _)) => return read_enum(values, rules, checks),
        Some((Leaf::String, _)) => read_string(rules, checks),
        Some((_, JsonType::Integer | JsonType::Unsigned | JsonType::Number)) => read_bounds(rules, checks),
        Some((_, JsonType::Boolean)) => {}
        _ => return,
    }
    let allowed = rules.take("const", json).map(|only| vec![only]).or_else(|| rules.take("in", list(json)));
    checks.allowed = allowed.map(Switch::Set);
    checks.refused = rules.take("not_in", list(json)).unwrap_or_default();
}

fn read_string(rules: &mut Rules, checks: &mut Validation) {
    let exact = rules.count("len");
    (checks.min_length, checks.max_length) = (rules.count("min_len").or(exact), rules.count("max_len").or(exact));
    checks.format = FORMATS.iter().find(|(name, _)| rules.flag(name)).map(|(_, format)| *format);
    let valid = |value: &Value| value.as_str().filter(|text| regex::Regex::new(text).is_ok()).map(str::to_owned);
    let stated = rules.take("pattern", valid);
    let known = PATTERNS.iter().find(|(name, _)| rules.flag(name)).map(|(_, pattern)| (*pattern).to_owned());
    // Patterns cost nothing against the API server's budget for CEL, which a rule within a list would exceed.
    let mut literal = |name, start, end| rules.text(name).map(|text| format!("{start}{}{end}", regex::escape(&text)));
    let parts = [literal("prefix", "^", ""), literal("contains", "", ""), literal("suffix", "", "$")];
    checks.refused_patterns.extend(literal("not_contains", "", ""));
    let mut patterns = [stated, known].into_iter().chain(parts).flatten();
    (checks.pattern, checks.more_patterns) = (patterns.next(), patterns.collect());
}

fn read_bounds(rules: &mut Rules, checks: &mut Validation) {
    let peek = |names: [&str; 2]| names.iter().find_map(|name| number(rules.peek(name)?)?.as_f64());
    // Bounds that cross mean "outside this range", which a minimum and a maximum cannot say.
    if peek(["gt", "gte"]).zip(peek(["lt", "lte"])).is_some_and(|(least, most)| least > most) {
        return;
    }
    let (above, below) = (rules.take("gt", number), rules.take("lt", number));
    (checks.exclusive_minimum, checks.exclusive_maximum) = (above.as_ref().map(|_| true), below.as_ref().map(|_| true));
    checks.minimum = above.or_else(|| rules.take("gte", number));
    checks.maximum = below.or_else(|| rules.take("lte", number));
}

fn read_enum(values: &EnumDescriptor, rules: &mut Rules, checks: &mut Validation) {
    let allowed = rules.take("const", Value::as_i32).map(|only| vec![only]);
    let allowed = allowed.or_else(|| rules.take("in", list(Value::as_i32)));
    let refused = rules.take("not_in", list(Value::as_i32)).unwrap_or_default();
    if rules.flag("defined_only") || allowed.is_some() || !refused.is_empty() {
        let is_allowed = |number| allowed.as_ref().is_none_or(|it| it.contains(&number)) && !refused.contains(&number);
        let names = values.values().filter(|value| is_allowed(value.number())).map(|value| json!(value.name()));
        checks.allowed = Some(Switch::Set(names.collect()));
    }
}

fn list<T>(each: fn(&Value) -> Option<T>) -> impl Fn(&Value) -> Option<Vec<T>> {
    move |value| value.as_list()?.iter().map(each).collect()
}

fn json(value: &Value) -> Option<Json> {
    match value {
        Value::Bool(flag) => Some(json!(flag)),
        Value::String(text) => Some(json!(text)),
        _ => number(value).map(Json::Number),
    }
}

fn number(value: &Value) -> Option<Number> {
    match *value {
        Value::I32(number) => Some(number.into()),
        Value::U32(number) => Some(number.into()),
        Value::I64(number) if number.unsigned_abs() <= LARGEST_EXACT => Some(number.into()),
        Value::U64(number) if number <= LARGEST_EXACT => Some(number.into()),
        // By way of its text, 0.1 stays 0.1 and does not become 0.10000000149.
        Value::F32(number) => number.to_string().parse().ok(),
        Value::F64(number) => number.to_string().parse().ok(),
        _ => None,
    }
}
