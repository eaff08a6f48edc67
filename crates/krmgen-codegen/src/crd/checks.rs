//! The keywords by which the API server checks a field or an object.

use krmgen_model::cel;
use krmgen_model::config::{Format, Rule};
use krmgen_model::schema::paths::Json;
use krmgen_model::schema::{Field, Object};
use serde_json::{Value, json};

const OPEN: &str = "x-kubernetes-preserve-unknown-fields";

pub fn add_rules(schema: &mut Value, rules: &[Rule]) {
    for rule in rules {
        push(schema, "x-kubernetes-validations", json!(rule));
    }
}

fn push(schema: &mut Value, keyword: &str, item: Value) {
    match &mut schema[keyword] {
        Value::Array(items) => items.push(item),
        absent => *absent = Value::Array(vec![item]),
    }
}

fn set<const N: usize>(schema: &mut Value, keywords: [(&str, Value); N]) {
    for (keyword, value) in keywords.into_iter().filter(|(_, value)| !value.is_null()) {
        schema[keyword] = value;
    }
}

/// `is_cut` says that the CRD does not show the fields of the object that `field` holds, so nothing can name them.
pub fn add_to_field(schema: &mut Value, field: &Field, is_cut: bool) {
    let checks = &field.validation;
    let (inner, [fewest, most]) = match field.json() {
        Json::List(_) => (Some("items"), ["minItems", "maxItems"]),
        Json::Map(_) => (Some("additionalProperties"), ["minProperties", "maxProperties"]),
        _ => (None, ["minItems", "maxItems"]),
    };
    set(schema, [(fewest, json!(checks.min_items)), (most, json!(checks.max_items))]);
    if !is_cut {
        let keys = Some(&checks.list_map_keys).filter(|keys| !keys.is_empty());
        set(schema, [("x-kubernetes-list-type", json!(checks.list_type)), ("x-kubernetes-list-map-keys", json!(keys))]);
        add_rules(schema, &checks.rules);
    }
    let format = match checks.format {
        Some(Format::Ip) => ("anyOf", json!([{"format": Format::Ipv4}, {"format": Format::Ipv6}])),
        format => ("format", json!(format)),
    };
    let element = match inner {
        Some(inner) => &mut schema[inner],
        None => schema,
    };
    set(
        element,
        [
            format,
            ("pattern", json!(checks.pattern)),
            ("minLength", json!(checks.min_length)),
            ("maxLength", json!(checks.max_length)),
            ("minimum", json!(checks.minimum)),
            ("maximum", json!(checks.maximum)),
            ("exclusiveMinimum", json!(checks.exclusive_minimum.filter(|on| *on))),
            ("exclusiveMaximum", json!(checks.exclusive_maximum.filter(|on| *on))),
            ("multipleOf", json!(checks.multiple_of)),
            ("enum", json!(checks.allowed_values())),
            (OPEN, json!(field.open.then_some(true))),
            ("x-kubernetes-embedded-resource", json!(field.embedded.then_some(true))),
        ],
    );
    let more = checks.more_patterns.iter().map(|pattern| json!({"pattern": pattern}));
    let refused = checks.refused_patterns.iter().map(|pattern| json!({"not": {"pattern": pattern}}));
    let listed = (!checks.refused.is_empty()).then(|| json!({"not": {"enum": checks.refused}}));
    for check in more.chain(refused).chain(listed) {
        push(element, "allOf", check);
    }
}

/// `repeated` says that the object lies in a list or a map.
pub fn add_to_object(schema: &mut Value, object: &Object, repeated: bool) {
    set(schema, [(OPEN, json!(object.checks.open.then_some(true)))]);
    add_rules(schema, &object.checks.rules);
    for arms in &object.checks.required_oneofs {
        push(schema, "allOf", json!({"anyOf": arms.iter().map(|arm| json!({"required": [arm]})).collect::<Value>()}));
    }
    for arms in &object.checks.oneofs {
        // CEL gives the better message, but its cost counts once for each element that a list could have.
        if repeated || object.fields.iter().any(|field| arms.contains(&field.name) && !field.is_visible_to_cel()) {
            let mut choices: Vec<_> = arms.iter().map(|arm| json!({"required": [arm]})).collect();
            choices.push(json!({"not": {"anyOf": choices}}));
            push(schema, "allOf", json!({"oneOf": choices}));
        } else {
            let counts: Vec<_> = arms.iter().map(|arm| format!("(has(self.{})?1:0)", cel::escape(arm))).collect();
            let message = format!("give at most one of {}", arms.join(", "));
            push(schema, "x-kubernetes-validations", json!({"rule": counts.join("+") + " <= 1", "message": message}));
        }
    }
}

/// Of a schema, what the functions above have added. Types and required fields are in the kind's layout already.
pub fn extract(schema: &Value) -> Option<Value> {
    let kept = schema.as_object()?.iter().filter_map(|(keyword, value)| {
        let value = match keyword.as_str() {
            "items" | "additionalProperties" => extract(value)?,
            "properties" => {
                let all = value.as_object()?.iter().filter_map(|(name, schema)| Some((name, extract(schema)?)));
                Some(all.collect::<Value>()).filter(|kept| *kept != json!({}))?
            }
            "x-kubernetes-validations" => {
                let is_of_a_change = |rule: &&Value| rule["rule"].as_str().is_some_and(|it| it.contains("oldSelf"));
                let rules = value.as_array()?.iter().filter(|rule| !is_of_a_change(rule));
                Some(rules.cloned().collect::<Value>()).filter(|kept| *kept != json!([]))?
            }
            "format" if value == "int32" || value == "int64" => return None,
            "x-kubernetes-list-type" if value == "atomic" => return None,
            "type"
            | "required"
            | "description"
            | "externalDocs"
            | "default"
            | "nullable"
            | OPEN
            | "x-kubernetes-int-or-string"
            | "x-kubernetes-embedded-resource" => return None,
            _ => value.clone(),
        };
        Some((keyword, value))
    });
    Some(kept.collect()).filter(|kept| *kept != json!({}))
}
