//! Config Connector's manifests give a schema as `bq` takes it: its columns, as a JSON array in a string.

use krmgen_kind::Scope;
use krmgen_kind::map::{from_proto, to_proto};
use krmgen_kind::serde_json::{self, Value};

use crate::pb::{ExternalDataConfiguration, Table, TableSchema};

const SCHEMA: &str = "google.cloud.bigquery.v2.TableSchema";

pub fn schema_to_proto(scope: &Scope<'_>, text: &str, to: &mut Table) {
    to.schema = read(scope, text);
}

pub fn schema_from_proto(scope: &Scope<'_>, from: &Table) -> Option<String> {
    write(scope, from.schema.as_ref()?)
}

pub fn external_data_configuration_schema_to_proto(scope: &Scope<'_>, text: &str, to: &mut ExternalDataConfiguration) {
    to.schema = read(scope, text);
}

pub fn external_data_configuration_schema_from_proto(
    scope: &Scope<'_>,
    from: &ExternalDataConfiguration,
) -> Option<String> {
    write(scope, from.schema.as_ref()?)
}

/// It also takes the whole message, which alone can hold more than columns.
fn read(scope: &Scope<'_>, text: &str) -> Option<TableSchema> {
    let refuse = |error: &_| scope.fail(&format!("must be a JSON array of columns: {error}"));
    let json: Value = serde_json::from_str(text).inspect_err(refuse).ok()?;
    let whole = if json.is_array() { Value::from_iter([("fields", json)]) } else { json };
    Some(to_proto::proto_json(scope, &whole, SCHEMA))
}

fn write(scope: &Scope<'_>, schema: &TableSchema) -> Option<String> {
    let whole = from_proto::proto_json(scope, schema, SCHEMA)?;
    Some(whole.get("fields").filter(|_| schema.foreign_type_info.is_none()).unwrap_or(&whole).to_string())
}
