//! Config Connector's manifests give each type as JSON in a string.

use krmgen_kind::map::{from_proto, to_proto};
use krmgen_kind::{Scope, serde_json};
use prost::Message;

use crate::pb::{Routine, RoutineArgument};

const DATA_TYPE: &str = "google.cloud.bigquery.v2.StandardSqlDataType";
const TABLE_TYPE: &str = "google.cloud.bigquery.v2.StandardSqlTableType";

pub fn arguments_data_type_to_proto(scope: &Scope<'_>, text: &str, to: &mut RoutineArgument) {
    to.data_type = read(scope, text, DATA_TYPE);
}

pub fn arguments_data_type_from_proto(scope: &Scope<'_>, from: &RoutineArgument) -> Option<String> {
    Some(from_proto::proto_json(scope, from.data_type.as_ref()?, DATA_TYPE)?.to_string())
}

pub fn return_type_to_proto(scope: &Scope<'_>, text: &str, to: &mut Routine) {
    to.return_type = read(scope, text, DATA_TYPE);
}

pub fn return_type_from_proto(scope: &Scope<'_>, from: &Routine) -> Option<String> {
    Some(from_proto::proto_json(scope, from.return_type.as_ref()?, DATA_TYPE)?.to_string())
}

pub fn return_table_type_to_proto(scope: &Scope<'_>, text: &str, to: &mut Routine) {
    to.return_table_type = read(scope, text, TABLE_TYPE);
}

pub fn return_table_type_from_proto(scope: &Scope<'_>, from: &Routine) -> Option<String> {
    Some(from_proto::proto_json(scope, from.return_table_type.as_ref()?, TABLE_TYPE)?.to_string())
}

/// None for an empty text, which asks for no type.
fn read<Proto: Message + Default>(scope: &Scope<'_>, text: &str, message: &str) -> Option<Proto> {
    if text.is_empty() {
        return None;
    }
    let json = serde_json::from_str(text).inspect_err(|error| scope.fail(&format!("must be JSON: {error}"))).ok()?;
    Some(to_proto::proto_json(scope, &json, message))
}
