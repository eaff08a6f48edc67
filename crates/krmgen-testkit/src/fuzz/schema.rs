//! Whether JSON fits a CRD's structural schema, so that the API server would neither refuse its types nor prune it.
//!
//! `required` and value validations are not checked: random values do not meet them.

use serde_json::Value;

/// A value that the schema has no room for.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Misfit {
    #[error("{path} is not in the CRD's schema")]
    Unknown { path: String },
    #[error("{path} is {value}, but the CRD's schema says {expected}")]
    Type { path: String, value: Value, expected: String },
}

pub(super) fn of_version<'a>(crd: &'a Value, version: &str) -> Option<&'a Value> {
    let versions = crd["spec"]["versions"].as_array()?;
    versions.iter().find(|candidate| candidate["name"] == version)?["schema"].get("openAPIV3Schema")
}

pub(super) fn check(schema: &Value, value: &Value, path: &str) -> Result<(), Misfit> {
    let open = schema["x-kubernetes-preserve-unknown-fields"] == true;
    let expected = match (schema["type"].as_str(), schema["format"].as_str()) {
        _ if schema["x-kubernetes-int-or-string"] == true => "int-or-string",
        (Some("integer"), Some("int32")) => "int32",
        (Some(name), _) => name,
        (None, _) if open => return Ok(()),
        (None, _) => "object",
    };
    let fits = match expected {
        _ if value.is_null() => schema["nullable"] == true,
        "int-or-string" => value.is_i64() || value.is_string(),
        "int32" => value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        _ => value.is_object(),
    };
    if !fits {
        return Err(Misfit::Type { path: path.to_owned(), value: value.clone(), expected: expected.to_owned() });
    }
    for (index, element) in value.as_array().into_iter().flatten().enumerate() {
        check(&schema["items"], element, &format!("{path}[{index}]"))?;
    }
    for (name, member) in value.as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        match schema["properties"].get(name).or_else(|| schema.get("additionalProperties")) {
            Some(Value::Bool(true)) => {}
            Some(schema) => check(schema, member, &path)?,
            None if open => {}
            None => return Err(Misfit::Unknown { path }),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn misfit(value: &Value) -> Option<String> {
        let schema = json!({"type": "object", "properties": {
            "small": {"type": "integer", "format": "int32"},
            "large": {"type": "integer", "format": "int64"},
            "either": {"x-kubernetes-int-or-string": true},
            "free": {"x-kubernetes-preserve-unknown-fields": true},
            "open": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
            "map": {"type": "object", "additionalProperties": {"type": "array", "items": {"type": "number"}}},
        }});
        check(&schema, value, "spec").err().map(|(Misfit::Unknown { path } | Misfit::Type { path, .. })| path)
    }

    #[test]
    fn values_of_the_declared_types_fit() {
        let value = json!({
            "small": i32::MIN, "large": i64::MAX, "either": "1", "free": [null], "open": {"a": null},
            "map": {"k": [1, 1.5]},
        });
        assert_eq!(misfit(&value), None);
    }

    #[test]
    fn a_misfit_is_named_by_its_path() {
        for (value, path) in [
            (json!({"small": u32::MAX}), "spec.small"),
            (json!({"large": u64::MAX}), "spec.large"),
            (json!({"large": null}), "spec.large"),
            (json!({"either": 1.5}), "spec.either"),
            (json!({"open": []}), "spec.open"),
            (json!({"map": {"k": [1, "NaN"]}}), "spec.map.k[1]"),
            (json!({"other": 1}), "spec.other"),
        ] {
            assert_eq!(misfit(&value).as_deref(), Some(path));
        }
    }
}
