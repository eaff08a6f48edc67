//! See journals/bigquery.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{
    GetTableRequest, Table, TableFieldSchema as Column, TableFieldSchemaPolicyTagList as PolicyTags, TableSchema,
    UpdateOrPatchTableRequest,
};

const GET: &str = "google.cloud.bigquery.v2.TableService.GetTable";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Table;

    fn after_read(&self, at: Context<'_>, actual: &mut Table) {
        let key = actual.encryption_configuration.as_mut().and_then(|it| it.kms_key_name.as_mut());
        if let Some(key) = key {
            key.truncate(key.find("/cryptoKeyVersions/").unwrap_or(key.len()));
        }
        // The service moves an external table's schema to the top.
        let is_given = at.spec["externalDataConfiguration"]["schema"].is_string();
        if let Some(external) = actual.external_data_configuration.as_mut().filter(|it| is_given && it.schema.is_none())
        {
            external.schema.clone_from(&actual.schema);
        }
    }

    fn normalize(&self, at: Context<'_>, desired: &mut Table, actual: Option<&Table>) {
        let older_flag = at.spec["timePartitioning"]["requirePartitionFilter"].as_bool();
        desired.require_partition_filter = desired.require_partition_filter.or(older_flag);
        desired.schema.take_if(|schema| *schema == TableSchema::default());
        let Some(actual) = actual else {
            // A view's query gives its columns. The update that follows the create describes them.
            desired.schema.take_if(|_| desired.view.is_some() || desired.materialized_view.is_some());
            return;
        };
        let keeps_query =
            desired.view.as_ref().is_none_or(|view| actual.view.as_ref().is_some_and(|it| it.query == view.query));
        let is_view = actual.view.is_some() || actual.materialized_view.is_some();
        let partitions =
            actual.external_data_configuration.as_ref().and_then(|it| it.hive_partitioning_options.as_ref());
        let is_derived =
            |column: &Column| (is_view && keeps_query) || partitions.is_some_and(|it| it.fields.contains(&column.name));
        // The order of an external table's columns says how its files are read.
        let keeps_order = actual.external_data_configuration.is_none() && keeps_query;
        let external = desired.external_data_configuration.iter_mut().flat_map(|it| &mut it.schema);
        for schema in desired.schema.iter_mut().chain(external) {
            align(&mut schema.fields, columns(actual), &is_derived, keeps_order);
        }
    }

    fn guard(&self, _: Context<'_>, _: Verb, desired: Option<&Table>, actual: Option<&Table>) -> Result<(), String> {
        let holds_rows = |table: &&Table| table.view.is_none() && table.external_data_configuration.is_none();
        let (Some(wanted), Some(actual)) = (desired.and_then(|it| it.schema.as_ref()), actual.filter(holds_rows))
        else {
            return Ok(());
        };
        first_missing(&wanted.fields, columns(actual)).map_or(Ok(()), |column| {
            Err(format!(
                "spec.schema lacks the table's column {column}, and no column is dropped from here; add it to the \
                 schema, or drop it with ALTER TABLE"
            ))
        })
    }

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        if verb != Verb::Update {
            return service.send(call).await;
        }
        let mut request: UpdateOrPatchTableRequest = call.decode()?;
        let table = request.table.get_or_insert_default();
        // What the service derived is refused as an input, or is stale once the query or the files change.
        table.schema.take_if(|_| at.spec["schema"].is_null());
        let external = table.external_data_configuration.iter_mut().flat_map(|it| &mut it.schema);
        table.schema.iter_mut().chain(external).for_each(|schema| drop_placeholders(&mut schema.fields));
        // The partitioning goes back as it was read, with an older copy of this flag that the protos lack.
        if table.require_partition_filter == Some(false) && table.time_partitioning.is_some() {
            let get = GetTableRequest {
                project_id: request.project_id.clone(),
                dataset_id: request.dataset_id.clone(),
                table_id: request.table_id.clone(),
                ..Default::default()
            };
            let held: Table = service.send(Call::new(GET, &get)).await?.decode()?;
            let is_lifted = held.require_partition_filter == Some(true);
            table.time_partitioning.take_if(|wanted| is_lifted && held.time_partitioning.as_ref() == Some(wanted));
        }
        service.send(Call::new(&call.method, &request)).await
    }
}

fn columns(table: &Table) -> &[Column] {
    table.schema.as_ref().map_or(&[], |schema| &schema.fields)
}

/// Respells `wanted` as the table has it wherever that means the same, and adds the columns that the service derives.
fn align(wanted: &mut Vec<Column>, held: &[Column], is_derived: &dyn Fn(&Column) -> bool, keeps_order: bool) {
    for there in held {
        let Some(column) = wanted.iter_mut().find(|column| column.name.eq_ignore_ascii_case(&there.name)) else {
            let Column { name, r#type, .. } = there.clone();
            wanted.extend(is_derived(there).then(|| Column { name, r#type, ..Column::default() }));
            continue;
        };
        column.name.clone_from(&there.name);
        if type_of(column) == type_of(there) {
            column.r#type.clone_from(&there.r#type);
        }
        if !column.mode.is_empty() && mode_of(column) == mode_of(there) {
            column.mode.clone_from(&there.mode);
        }
        column.description.take_if(|text| text.is_empty() && there.description.is_none());
        // An empty list is no opinion, so the wish for no tags needs a placeholder until it is sent.
        if column.policy_tags.as_ref().is_some_and(|tags| tags.names.is_empty()) {
            let placeholder = |tags: &PolicyTags| PolicyTags { names: vec![String::new(); tags.names.len().min(1)] };
            column.policy_tags = there.policy_tags.as_ref().map(placeholder);
        }
        align(&mut column.fields, &there.fields, is_derived, keeps_order);
    }
    if keeps_order {
        wanted.sort_by_cached_key(|column| held.iter().position(|it| it.name == column.name).unwrap_or(held.len()));
    }
}

fn type_of(column: &Column) -> String {
    let name = column.r#type.to_ascii_uppercase();
    match name.as_str() {
        "INT64" => "INTEGER",
        "FLOAT64" => "FLOAT",
        "BOOL" => "BOOLEAN",
        "STRUCT" => "RECORD",
        "DECIMAL" => "NUMERIC",
        "BIGDECIMAL" => "BIGNUMERIC",
        other => other,
    }
    .to_owned()
}

fn mode_of(column: &Column) -> String {
    if column.mode.is_empty() { "NULLABLE".into() } else { column.mode.to_ascii_uppercase() }
}

/// The path of a column in `held` that `wanted` lacks.
fn first_missing(wanted: &[Column], held: &[Column]) -> Option<String> {
    held.iter().find_map(|there| match wanted.iter().find(|column| column.name == there.name) {
        Some(column) => first_missing(&column.fields, &there.fields).map(|inner| format!("{}.{inner}", there.name)),
        None => Some(there.name.clone()),
    })
}

fn drop_placeholders(columns: &mut [Column]) {
    for column in columns {
        column.policy_tags.iter_mut().for_each(|tags| tags.names.retain(|name| !name.is_empty()));
        drop_placeholders(&mut column.fields);
    }
}
