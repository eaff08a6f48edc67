//! `spec.fields` is plain JSON, and the service wraps each value in a message that says its type.
//!
//! A value that JSON cannot tell from another, such as a time, is `{"$value": PROTO_JSON}`.

use std::collections::BTreeMap;

use krmgen_kind::Scope;
use krmgen_kind::map::{from_proto, to_proto};
use krmgen_kind::serde_json::{Number, Value as Json};

use crate::pb::value::ValueType;
use crate::pb::{ArrayValue, Document, MapValue, Value};

const TYPED: &str = "$value";
const VALUE: &str = "google.firestore.v1.Value";

pub fn fields_to_proto(scope: &Scope<'_>, fields: &BTreeMap<String, Json>, to: &mut Document) {
    to.fields = fields.iter().map(|(name, json)| (name.clone(), wrap(scope, json))).collect();
}

pub fn fields_from_proto(scope: &Scope<'_>, from: &Document) -> Option<BTreeMap<String, Json>> {
    let fields = from.fields.iter().map(|(name, value)| Some((name.clone(), unwrap(scope, value)?)));
    fields.collect::<Option<BTreeMap<_, _>>>().filter(|fields| !fields.is_empty())
}

fn wrap(scope: &Scope<'_>, json: &Json) -> Value {
    let value_type = match json {
        Json::Null => Some(ValueType::NullValue(0)),
        Json::Bool(flag) => Some(ValueType::BooleanValue(*flag)),
        Json::Number(number) => {
            whole(number).map(ValueType::IntegerValue).or_else(|| number.as_f64().map(ValueType::DoubleValue))
        }
        Json::String(text) => Some(ValueType::StringValue(text.clone())),
        Json::Array(items) => {
            Some(ValueType::ArrayValue(ArrayValue { values: items.iter().map(|item| wrap(scope, item)).collect() }))
        }
        Json::Object(members) => {
            if let Some(typed) = members.get(TYPED).filter(|_| members.len() == 1) {
                return to_proto::proto_json(scope, typed, VALUE);
            }
            let fields = members.iter().map(|(name, member)| (name.clone(), wrap(scope, member))).collect();
            Some(ValueType::MapValue(MapValue { fields }))
        }
    };
    Value { value_type }
}

/// The API server stores `4.0` as `4`, and `plan` must read a file the same way.
fn whole(number: &Number) -> Option<i64> {
    number.as_i64().or_else(|| number.as_f64()?.to_string().parse().ok())
}

fn unwrap(scope: &Scope<'_>, value: &Value) -> Option<Json> {
    let typed = |json: Json| Json::from_iter([(TYPED, json)]);
    match &value.value_type {
        // The API server drops a null, and makes a whole number an integer.
        Some(ValueType::NullValue(_)) => Some(typed(Json::from_iter([("nullValue", "NULL_VALUE")]))),
        Some(ValueType::DoubleValue(number)) if number.is_finite() && number.fract() != 0.0 => Some((*number).into()),
        Some(ValueType::BooleanValue(flag)) => Some((*flag).into()),
        Some(ValueType::IntegerValue(number)) => Some((*number).into()),
        Some(ValueType::StringValue(text)) => Some(text.as_str().into()),
        Some(ValueType::ArrayValue(array)) => array.values.iter().map(|item| unwrap(scope, item)).collect(),
        Some(ValueType::MapValue(map)) if !map.fields.contains_key(TYPED) => {
            map.fields.iter().map(|(name, member)| Some((name, unwrap(scope, member)?))).collect()
        }
        _ => from_proto::proto_json(scope, value, VALUE).map(typed),
    }
}
