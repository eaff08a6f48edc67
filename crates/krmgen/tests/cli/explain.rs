//! `krmgen explain`.

use serde_json::{Value, json};

use crate::project::checkout;
use crate::{golden, tea};

#[test]
fn the_text_has_each_inference_call_and_field_with_its_reason() {
    let project = tea::project();
    project.append(&format!("{}/resource.yaml", tea::POT), "fields:\n  blend: {unreadable: true}\n");
    let text = ["TeaPot", "teacup"].map(|kind| project.run_untouched(&["explain", kind]).exits(0).stdout).join("\n");
    let mismatch = golden::mismatch(&checkout().join("crates/krmgen/tests/cli/explain.golden.txt"), &text);
    assert!(mismatch.is_none(), "{}", mismatch.unwrap_or_default());
}

#[test]
fn the_json_gives_the_line_of_a_setting_and_the_calls_in_the_order_of_a_life() {
    let (project, file) = (tea::project(), format!("{}/resource.yaml", tea::POT));
    project.append(&file, "token: etag\n");
    let said: Value = serde_json::from_str(&project.ok(&["explain", "TeaPot", "-o", "json"]).stdout).unwrap();
    let token = said["inferences"].as_array().unwrap().iter().find(|it| it["topic"] == "token").unwrap();
    assert_eq!(token["setting"], json!({"file": file, "line": project.read(&file).lines().count()}));
    assert_eq!(token["pass"], "protocol::find_token");
    let steps: Vec<_> = said["calls"].as_array().unwrap().iter().map(|call| call["step"].as_str().unwrap()).collect();
    assert_eq!(steps, ["create", "poll", "read", "list", "update", "delete"]);
    assert_eq!(said["calls"][0]["http"], json!(["POST /v1/pots (body: pot)"]));
    assert!(project.run(&["explain", "TeaPod"]).exits(2).stderr.contains("did you mean `TeaPot`?"));
}
