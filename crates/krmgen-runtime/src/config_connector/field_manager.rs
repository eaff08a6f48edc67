//! Finds what Config Connector wrote into a spec, as it does under `state-into-spec: merge`.

use serde_json::Value;

pub const FIELD_MANAGER: &str = "cnrm-controller-manager";
/// The member of an object's metadata in which we keep those fields, in place of its `managedFields`.
pub const COPIED_FIELDS: &str = "copiedFields";

/// JSON pointers into `spec`, to the outermost fields that only Config Connector has a hand in.
///
/// `kubectl apply` gains no field whose value stays the same, so what it `last_applied` counts as the user's too.
pub fn copied_fields(managed_fields: &Value, spec: &Value, last_applied: &Value) -> Vec<String> {
    let (mut theirs, mut others) = (Vec::new(), Vec::new());
    for entry in managed_fields.as_array().into_iter().flatten() {
        let list = if entry["manager"] == FIELD_MANAGER { &mut theirs } else { &mut others };
        list.extend(entry["fieldsV1"].get("f:spec"));
    }
    let mut found = Vec::new();
    Owners { theirs, others }.collect(spec, last_applied, "", &mut found);
    found
}

/// The sets of fields that managers own at one place.
struct Owners<'a> {
    theirs: Vec<&'a Value>,
    others: Vec<&'a Value>,
}

impl<'a> Owners<'a> {
    fn collect(&self, object: &Value, applied: &Value, pointer: &str, found: &mut Vec<String>) {
        for (name, value) in object.as_object().into_iter().flatten() {
            let within = |sets: &[&'a Value]| sets.iter().filter_map(|set| set.get(format!("f:{name}"))).collect();
            let inner = Self { theirs: within(&self.theirs), others: within(&self.others) };
            if inner.theirs.is_empty() || applied[name] == *value {
                continue;
            }
            let pointer = format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
            if inner.others.is_empty() && !applied[name].is_object() {
                found.push(pointer);
            } else {
                inner.collect(value, &applied[name], &pointer, found);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_no_user_owns_or_has_applied_is_a_copy() {
        let spec = json!({"size": 1, "tier": "a", "name": "n", "disk": {"kind": "ssd", "gb": 9}, "net": {"id": 1},
            "zones": ["a", "b"]});
        let theirs = json!({"f:size": {}, "f:tier": {}, "f:name": {}, "f:disk": {"f:gb": {}}, "f:net": {"f:id": {}},
            "f:zones": {}});
        let users = json!({"f:name": {}, "f:disk": {"f:kind": {}}});
        let entries = json!([
            {"manager": FIELD_MANAGER, "fieldsV1": {"f:spec": theirs}},
            {"manager": "kubectl", "fieldsV1": {"f:spec": users}},
        ]);
        let applied = json!({"tier": "a", "zones": ["a"]});
        assert_eq!(copied_fields(&entries, &spec, &applied), ["/disk/gb", "/net", "/size", "/zones"]);
    }
}
