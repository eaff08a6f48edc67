//! What a CRD has because krmgen's runtime reconciles its kind.

use krmgen_definition::Definition;
use serde_json::{Value, json};

pub fn columns(kind: &Definition) -> Vec<Value> {
    let of = |condition: &str, field: &str| format!(".status.conditions[?(@.type=='{condition}')].{field}");
    let mut columns = vec![
        json!({"name": "Ready", "type": "string", "jsonPath": of("Ready", "status")}),
        json!({"name": "Status", "type": "string", "jsonPath": of("Ready", "reason")}),
        json!({"name": "Status Age", "type": "date", "jsonPath": of("Ready", "lastTransitionTime")}),
    ];
    if kind.health.is_some() {
        columns.push(json!({"name": "Health", "type": "string", "jsonPath": of("Healthy", "reason")}));
    }
    columns
}

/// Describes both schemas, and adds the fields that the runtime writes.
pub fn complete(spec: &mut Value, status: &mut Value) {
    spec["description"] = "What the resource should be. A field that is left out is left to the service.".into();
    status["description"] = "What the controller last saw and did.".into();
    let text = json!({"type": "string"});
    status["properties"]["conditions"] = json!({
        "type": "array",
        "description": "Ready is true once the resource matches the spec.",
        "items": {"type": "object", "properties": {
            "type": text, "status": text, "reason": text, "message": text, "lastTransitionTime": text,
        }},
    });
    status["properties"]["observedGeneration"] =
        json!({"type": "integer", "format": "int64", "description": "The generation that this status is about."});
    status["properties"]["externalRef"] = json!({"type": "string", "description": "The resource's name."});
    status["properties"]["lastChange"] = json!({
        "type": "object",
        "description": "The controller's last write to the resource.",
        "properties": {"time": text, "action": text, "fields": {"type": "array", "items": text}},
    });
    status["properties"]["lastSyncTime"] =
        json!({"type": "string", "description": "When the resource last came to match the spec."});
    status["properties"]["syncRecord"] =
        json!({"type": "string", "description": "The controller's own notes, as JSON."});
    status["properties"]["drift"] = json!({
        "type": "array",
        "description": "How a resource that is only observed differs from the spec. The values are JSON.",
        "items": {"type": "object", "properties": {"path": text, "actual": text, "desired": text}},
    });
}
