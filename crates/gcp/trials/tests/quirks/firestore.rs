//! Firestore's documents.

use serde_json::{Value, json};

use crate::plan;

const DATABASE: &str = "projects/default/databases/main";

async fn change(given: Value, held: Value) -> Value {
    let spec = json!({"databaseRef": {"external": DATABASE}, "collection": "people", "fields": {"it": given}});
    let document = json!({"name": format!("{DATABASE}/documents/people/one"), "fields": {"it": held}});
    plan::against("FirestoreDocument", spec, document).await
}

#[tokio::test]
async fn an_empty_list_or_map_is_a_value() {
    let (list, map) = (|items: Value| json!({"arrayValue": items}), |members: Value| json!({"mapValue": members}));
    let one = json!({"integerValue": "1"});
    let full_list = list(json!({"values": [one]}));
    for (given, held, sent) in [
        (json!([]), full_list.clone(), list(json!({}))),
        (json!({}), map(json!({"fields": {"a": one}})), map(json!({}))),
        (json!({"a": []}), map(json!({"fields": {"a": full_list}})), map(json!({"fields": {"a": list(json!({}))}}))),
    ] {
        assert_eq!(change(given.clone(), held).await["body"]["fields"]["it"], sent);
        assert_eq!(change(given, sent).await["action"], "none");
    }
}

#[tokio::test]
async fn a_whole_number_is_an_integer_however_it_is_written() {
    assert_eq!(change(json!(4.0), json!({"integerValue": "4"})).await["action"], "none");
    assert_eq!(change(json!({"$value": {"doubleValue": 4}}), json!({"doubleValue": 4})).await["action"], "none");
}
