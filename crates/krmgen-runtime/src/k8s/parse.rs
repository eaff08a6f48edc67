//! Reads an object's JSON. The API server takes nesting that would overflow a parser's stack, so what lies too deep is
//! cut off, and the object can still get a status and be deleted.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::object::Object;
use crate::config_connector::FIELD_MANAGER;

/// How many levels of objects and lists a spec may have.
pub const DEEPEST: usize = 100;

/// The whole object, less its `managedFields`, which is half of a small one, unless Config Connector is among them.
pub fn parse(json: &str) -> serde_json::Result<Object> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    let object = Level { depth: 0, is_metadata: false }.deserialize(&mut deserializer)?;
    deserializer.end().map(|()| Object(object))
}

/// Whether a spec is over the limit. One that was cut off still is.
pub fn is_too_deep(spec: &Value) -> bool {
    fn exceeds(value: &Value, levels: usize) -> bool {
        match value {
            Value::Array(items) => levels == 0 || items.iter().any(|item| exceeds(item, levels - 1)),
            Value::Object(members) => levels == 0 || members.values().any(|member| exceeds(member, levels - 1)),
            _ => false,
        }
    }
    exceeds(spec, DEEPEST)
}

#[derive(Clone, Copy)]
struct Level {
    depth: usize,
    is_metadata: bool,
}

impl<'de> DeserializeSeed<'de> for Level {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.depth > DEEPEST + 1 {
            return deserializer.deserialize_ignored_any(IgnoredAny).map(|_| Value::Null);
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Level {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if self.is_metadata && key == "managedFields" {
                let text = entries.next_value::<&RawValue>()?.get();
                members.extend(
                    text.contains(FIELD_MANAGER).then(|| (key, serde_json::from_str(text).unwrap_or_default())),
                );
                continue;
            }
            let inner = Self { depth: self.depth + 1, is_metadata: self.depth == 0 && key == "metadata" };
            members.insert(key, entries.next_value_seed(inner)?);
        }
        Ok(members.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let inner = Self { depth: self.depth + 1, is_metadata: false };
        std::iter::from_fn(|| items.next_element_seed(inner).transpose()).collect()
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_objects_own_managed_fields_are_dropped() {
        let spec = json!({"managedFields": [1, -1, 0.5, true, null], "metadata": {"managedFields": "a"}});
        let json = json!({"metadata": {"name": "a", "managedFields": [{}]}, "spec": spec}).to_string();
        assert_eq!(parse(&json).unwrap().0, json!({"metadata": {"name": "a"}, "spec": spec}));
    }

    #[test]
    fn a_spec_at_the_limit_is_whole_and_a_deeper_one_is_known_to_be_over_it() {
        let nested = |levels| format!("{}1{}", "[".repeat(levels), "]".repeat(levels));
        let object = |levels| parse(&format!(r#"{{"spec":{},"metadata":{{"name":"a"}}}}"#, nested(levels))).unwrap();
        assert_eq!(object(DEEPEST).spec().to_string(), nested(DEEPEST));
        assert!(!is_too_deep(object(DEEPEST).spec()));
        for levels in [DEEPEST + 1, 10_000] {
            assert!(is_too_deep(object(levels).spec()) && object(levels).name() == "a");
        }
    }
}
