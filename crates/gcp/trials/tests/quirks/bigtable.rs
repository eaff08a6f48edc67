//! Bigtable's rules for deleting cells.

use serde_json::{Value, json};

use crate::plan;

const FAMILY: &str = "projects/default/instances/main/tables/log/columnFamilies/events";

/// The change to a family that keeps one version or an hour, whichever is less.
async fn change(mut spec: Value) -> Value {
    spec["columnFamily"] = "events".into();
    spec["instanceRef"] = json!({"external": "main"});
    spec["tableRef"] = json!({"external": "log"});
    let rule = json!({"union": {"rules": [{"maxAge": "3600s"}, {"maxNumVersions": 1}]}});
    plan::observing("BigtableGCPolicy", &spec, &json!([{"name": FAMILY, "resource": {"gcRule": rule}}])).await
}

#[tokio::test]
async fn both_forms_give_one_rule() {
    for same in [
        json!({"mode": "UNION", "maxAge": [{"duration": "1h"}], "maxVersion": [{"number": 1}]}),
        json!({"gcRules": r#"{"mode": "union", "rules": [{"max_age": "60m"}, {"max_version": 1}]}"#}),
    ] {
        assert_eq!(change(same).await["action"], "none");
    }
    assert_eq!(change(json!({"maxAge": [{"days": 2}]})).await["body"]["gcRule"], json!({"maxAge": "172800s"}));
}

#[tokio::test]
async fn a_rule_that_is_in_doubt_blocks() {
    for (spec, words) in [
        (json!({"maxAge": [{"duration": "soon"}]}), "spec.maxAge needs"),
        (json!({"maxAge": [{"days": 1, "duration": "1h"}]}), "spec.maxAge needs"),
        (json!({"maxAge": [{"days": 1}], "maxVersion": [{"number": 1}]}), "spec.mode must be"),
        (json!({"maxVersion": [{"number": 0}]}), "must be above 0"),
        (json!({"maxVersion": [{"number": 1}], "gcRules": r#"{"max_version": 1}"#}), "give either"),
        (json!({"gcRules": r#"{"rules": [{"max_age": "1h", "max_version": 1}]}"#}), "each rule must be"),
        (json!({"gcRules": r#"{"rules": [{"max_age": "1h"}, {"max_version": 1}]}"#}), "each rule must be"),
        (json!({"gcRules": r#"{"mode": "intersection", "rules": []}"#}), "no rule may be empty"),
        (json!({"gcRules": r#"{"mode": "union", "rules": [{}, {"max_version": 1}]}"#}), "no rule may be empty"),
        (json!({"gcRules": "{}"}), "no rule may be empty"),
    ] {
        let change = change(spec).await;
        assert!(change["action"] == "blocked" && change.to_string().contains(words), "{words}: {change}");
    }
}
