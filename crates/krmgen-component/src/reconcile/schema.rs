//! The schema of an installed CRD. The API server refuses an apply with a field that it lacks, even an empty one.

use serde_json::Value;

use crate::Cause;

/// An `openAPIV3Schema`.
pub struct Schema(Value);

impl Schema {
    /// None if the CRD lacks `version`.
    pub fn of(crd: &Value, version: &str) -> Option<Self> {
        let served = crd["spec"]["versions"].as_array()?.iter().find(|candidate| candidate["name"] == version)?;
        Some(Self(served["schema"].get("openAPIV3Schema")?.clone()))
    }

    /// Drops the undeclared fields of `object` that are empty, and fails with the paths of the others.
    pub fn trim(&self, object: &mut Value) -> Result<(), Cause> {
        let mut paths = Vec::new();
        trim(&self.0, object, "", &mut paths);
        if paths.is_empty() { Ok(()) } else { Err(Cause::Undeclared { paths }) }
    }

    /// Whether the API server keeps a field. A list adds no step to its path.
    pub fn keeps(&self, path: &[&str]) -> bool {
        let mut schema = &self.0;
        for name in path {
            match member_schema(schema, name) {
                Some(member) => schema = member.get("items").unwrap_or(member),
                None => return is_open(schema),
            }
        }
        true
    }
}

fn member_schema<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name).or_else(|| schema.get("additionalProperties").filter(|values| values.is_object()))
}

fn is_open(schema: &Value) -> bool {
    schema["x-kubernetes-preserve-unknown-fields"] == true || schema["additionalProperties"] == true
}

fn trim(schema: &Value, value: &mut Value, path: &str, undeclared: &mut Vec<String>) {
    // A value of the wrong type is for the API server to refuse.
    match value {
        Value::Object(members) if schema["type"] == "object" => {
            let is_resource = path.is_empty() || schema["x-kubernetes-embedded-resource"] == true;
            members.retain(|name, member| {
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                match member_schema(schema, name) {
                    _ if is_resource && matches!(name.as_str(), "apiVersion" | "kind" | "metadata") => {}
                    // This is how serde writes a `None`.
                    Some(schema) if member.is_null() => return schema["nullable"] == true,
                    Some(schema) => trim(schema, member, &path, undeclared),
                    None if is_open(schema) => {}
                    None if is_empty(member) => return false,
                    None => undeclared.push(path),
                }
                true
            });
        }
        Value::Array(elements) => {
            for (index, element) in elements.iter_mut().enumerate() {
                trim(&schema["items"], element, &format!("{path}[{index}]"), undeclared);
            }
        }
        _ => {}
    }
}

/// `false`, `0` and `""` are opinions, and so are not empty.
fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Array(elements) => elements.is_empty(),
        Value::Object(members) => members.values().all(is_empty),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn schema() -> Schema {
        let size = json!({"type": "object", "properties": {"size": {"type": "integer"}}});
        Schema(json!({"type": "object", "properties": {"spec": {"type": "object", "properties": {
            "declared": size,
            "unset": size,
            "nullable": {"type": "string", "nullable": true},
            "list": {"type": "array", "items": size},
            "map": {"type": "object", "additionalProperties": size},
            "open": {"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {"closed": size}},
            "embedded": {"type": "object", "x-kubernetes-embedded-resource": true, "properties": {"spec": size}},
        }}}}))
    }

    #[test]
    fn only_empty_fields_that_are_undeclared_go() {
        let mut object = json!({"kind": "A", "metadata": {"labels": {}}, "status": {"a": {"b": null}, "c": []}, "spec": {
            "declared": {}, "unset": null, "nullable": null, "list": [{"status": {}}], "map": {"a": {"status": {}}},
            "open": {"any": {}, "closed": {"status": {}}}, "embedded": {"metadata": {"name": "a"}, "status": {}},
        }});
        schema().trim(&mut object).unwrap();
        let trimmed = json!({"kind": "A", "metadata": {"labels": {}}, "spec": {
            "declared": {}, "nullable": null, "list": [{}], "map": {"a": {}},
            "open": {"any": {}, "closed": {}}, "embedded": {"metadata": {"name": "a"}},
        }});
        assert_eq!(object, trimmed);
    }

    #[test]
    fn every_other_undeclared_field_is_named() {
        let mut object = json!({"spec": {"a": false, "b": "", "list": [{}, {"status": {"size": 0}}]}});
        let Err(Cause::Undeclared { mut paths }) = schema().trim(&mut object) else { panic!("it was taken") };
        paths.sort();
        assert_eq!(paths, ["spec.a", "spec.b", "spec.list[1].status"]);
    }
}
