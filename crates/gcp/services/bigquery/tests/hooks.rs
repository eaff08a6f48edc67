//! What the hooks make of reads that the mock does not give.

use bigquery_service::{dataset, job, table};
use krmgen_kind::health::Health;
use krmgen_kind::hooks::{Context, Verb};
use krmgen_kind::prost_reflect::{DescriptorPool, DynamicMessage};
use krmgen_kind::serde_json::{self, Value, json};
use krmgen_kind::{Kind, Part};
use prost::Message;

fn pool() -> DescriptorPool {
    let mut pool = DescriptorPool::global();
    pool.decode_file_descriptor_set(table::KIND.descriptors()).unwrap();
    pool
}

fn encode(message: &str, json: &Value) -> Vec<u8> {
    let descriptor = pool().get_message_by_name(&format!("google.cloud.bigquery.v2.{message}")).unwrap();
    DynamicMessage::deserialize(descriptor, json).unwrap().encode_to_vec()
}

fn decode(message: &str, encoded: &[u8]) -> Value {
    let descriptor = pool().get_message_by_name(&format!("google.cloud.bigquery.v2.{message}")).unwrap();
    serde_json::to_value(DynamicMessage::decode(descriptor, encoded).unwrap()).unwrap()
}

/// What a spec asks of a resource that reads as `read`, or why it may not be sent.
fn wanted(kind: &dyn Kind, message: &str, spec: &Value, read: &Value) -> Result<Value, String> {
    let (hooks, context) = (kind.hooks().unwrap(), Context::new(None, spec));
    let desired = kind.mapper(Part::Spec).to_proto(&pool(), spec).map_err(|errors| errors[0].to_string())?;
    let actual = hooks.after_read(context, &encode(message, read)).unwrap();
    let desired = hooks.normalize(context, &desired, Some(&actual)).unwrap();
    hooks.guard(context, Verb::Update, Some(&desired), Some(&actual))?;
    Ok(decode(message, &desired))
}

fn columns(spec: &Value, read: &Value) -> Result<Value, String> {
    Ok(wanted(&table::KIND, "Table", spec, read)?["schema"]["fields"].take())
}

#[test]
fn a_grant_takes_the_spelling_of_the_service_only_if_that_means_the_same() {
    let read = json!({"access": [
        {"role": "READER", "userByEmail": "ann@example.com"},
        {"role": "OWNER", "groupByEmail": "staff@example.com"},
    ]});
    let other = json!({"role": "roles/bigquery.dataEditor", "iamMember": "user:ann@example.com"});
    let spec = json!({"access": [
        {"role": "roles/bigquery.dataViewer", "iamMember": "user:Ann@example.com"},
        {"role": "roles/bigquery.dataOwner", "iamMember": "group:staff@example.com"},
        other,
    ]});
    let access = &wanted(&dataset::KIND, "Dataset", &spec, &read).unwrap()["access"];
    assert_eq!(*access, json!([read["access"][0], read["access"][1], other]));
}

#[test]
fn a_column_is_never_dropped_at_any_depth() {
    let inner = json!([{"name": "age", "type": "INTEGER"}, {"name": "town", "type": "STRING"}]);
    let read = json!({"schema": {"fields": [{"name": "buyer", "type": "RECORD", "fields": inner}]}});
    for (schema, lacking) in [
        (json!([{"name": "total", "type": "NUMERIC"}]), "column buyer,"),
        (json!([{"name": "buyer", "type": "STRUCT", "fields": [inner[0]]}]), "column buyer.town,"),
    ] {
        assert!(columns(&json!({"schema": schema.to_string()}), &read).unwrap_err().contains(lacking));
    }
    assert_eq!(columns(&json!({}), &read), Ok(Value::Null));
}

#[test]
fn a_view_keeps_the_columns_of_its_query_until_that_changes() {
    let both = json!([{"name": "a", "type": "DATE"}, {"name": "b", "type": "DATE"}]);
    let read = json!({"view": {"query": "old"}, "schema": {"fields": both}});
    let spec = |query| json!({"view": {"query": query}, "schema": json!([both[1]]).to_string()});
    assert_eq!(columns(&spec("old"), &read), Ok(both.clone()));
    assert_eq!(columns(&spec("new"), &read), Ok(json!([both[1]])));
}

#[test]
fn an_external_schema_is_read_from_the_top_with_its_partition_columns() {
    let both = json!([{"name": "a", "type": "DATE"}, {"name": "day", "type": "DATE"}]);
    let external = json!({"hivePartitioningOptions": {"fields": ["day"]}});
    let read = json!({"externalDataConfiguration": external, "schema": {"fields": both}});
    let spec = json!({"externalDataConfiguration": {"schema": json!([both[0]]).to_string()}});
    let actual = table::KIND.hooks().unwrap().after_read(Context::new(None, &spec), &encode("Table", &read)).unwrap();
    for side in [decode("Table", &actual), wanted(&table::KIND, "Table", &spec, &read).unwrap()] {
        assert_eq!(side["externalDataConfiguration"]["schema"]["fields"], both);
    }
}

#[test]
fn a_schema_that_cannot_be_read_is_refused_at_its_path() {
    for text in ["", "[", "1", r#"[{"nmae": "a"}]"#] {
        assert!(columns(&json!({"schema": text}), &json!({})).unwrap_err().starts_with("spec.schema: "), "{text}");
    }
}

#[test]
fn a_job_needs_the_whole_name_of_a_table() {
    let load = |name| json!({"load": {"destinationTable": {"tableRef": {"external": name}}}});
    let url = "https://bigquery.googleapis.com/bigquery/v2/projects/p/datasets/d/tables/t";
    let job = wanted(&job::KIND, "Job", &load(url), &json!({})).unwrap();
    let table = json!({"projectId": "p", "datasetId": "d", "tableId": "t"});
    assert_eq!(job["configuration"]["load"]["destinationTable"], table);
    for name in ["t", "projects/p/datasets/d/models/t", "projects/p/datasets/d/tables"] {
        assert!(wanted(&job::KIND, "Job", &load(name), &json!({})).unwrap_err().contains("must have the form"));
    }
}

#[test]
fn a_job_that_is_done_may_have_failed() {
    let health = |status| {
        let read = encode("Job", &json!({"status": status}));
        job::KIND.hooks().unwrap().health(Context::new(None, &Value::Null), &read, None)
    };
    assert_eq!(health(json!({"state": "RUNNING"})), Some(Health::TaskRunning));
    assert_eq!(health(json!({"state": "DONE"})), Some(Health::Completed));
    assert_eq!(health(json!({"state": "DONE", "errorResult": {"reason": "invalid"}})), Some(Health::TaskFailing));
}
