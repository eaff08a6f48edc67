//! What a CRD has because krmgen's runtime reconciles its kind.

use serde_json::{Value, json};

pub fn columns() -> [Value; 3] {
    let ready = |field: &str| format!(".status.conditions[?(@.type=='Ready')].{field}");
    [
        json!({"name": "Ready", "type": "string", "jsonPath": ready("status")}),
        json!({"name": "Status", "type": "string", "jsonPath": ready("reason")}),
        json!({"name": "Status Age", "type": "date", "jsonPath": ready("lastTransitionTime")}),
    ]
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
}
