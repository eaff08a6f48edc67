//! See journals/bigtable-admin.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use prost_types::FieldMask;

use crate::pb::modify_column_families_request_modification::Mod;
use crate::pb::{self, ModifyColumnFamiliesRequestModification as Modification};

const GET: &str = "google.bigtable.admin.v2.BigtableTableAdmin.GetTable";
const MODIFY: &str = "google.bigtable.admin.v2.BigtableTableAdmin.ModifyColumnFamilies";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::Table;

    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        match verb {
            Verb::Create => service.send(call.edit(|request| add_splits(context, request))?).await,
            Verb::Update => update(call, service).await,
            _ => service.send(call).await,
        }
    }
}

fn add_splits(context: Context<'_>, request: &mut pb::CreateTableRequest) {
    let keys = context.spec["splitKeys"].as_array().into_iter().flatten().filter_map(|key| key.as_str());
    request.initial_splits = keys.map(|key| pb::CreateTableRequestSplit { key: key.into() }).collect();
}

/// `UpdateTable` does not take column families, which have a method of their own.
async fn update(call: Call, service: &dyn Service) -> Result<Reply, CallError> {
    let request: pb::UpdateTableRequest = call.decode()?;
    let paths = request.update_mask.unwrap_or_default().paths;
    let (families, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path == "column_families");
    if !families.is_empty() {
        let desired = request.table.unwrap_or_default();
        let get = pb::GetTableRequest { name: desired.name.clone(), ..Default::default() };
        let mut reply = service.send(Call::new(GET, &get)).await?;
        let modify = additions(desired, &reply.decode()?);
        if !modify.modifications.is_empty() {
            reply = service.send(Call::new(MODIFY, &modify)).await?;
        }
        if others.is_empty() {
            return Ok(reply);
        }
    }
    let mask = Some(FieldMask { paths: others });
    service.send(call.edit(|request: &mut pb::UpdateTableRequest| request.update_mask = mask)?).await
}

/// Creates the families that the table lacks. None is ever dropped, since its cells would go with it.
fn additions(desired: pb::Table, actual: &pb::Table) -> pb::ModifyColumnFamiliesRequest {
    let new = desired.column_families.into_iter().filter(|(id, _)| !actual.column_families.contains_key(id));
    let create = |(id, family)| Modification { id, r#mod: Some(Mod::Create(family)), update_mask: None };
    pb::ModifyColumnFamiliesRequest {
        name: desired.name,
        modifications: new.map(create).collect(),
        ignore_warnings: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(families: &[&str]) -> pb::Table {
        let column_families = families.iter().map(|id| ((*id).to_owned(), pb::ColumnFamily::default())).collect();
        pb::Table { name: "tables/books".into(), column_families, ..Default::default() }
    }

    #[test]
    fn new_families_are_created_and_none_is_dropped() {
        let request = additions(table(&["new", "same"]), &table(&["old", "same"]));
        let create = Some(Mod::Create(pb::ColumnFamily::default()));
        assert_eq!(request.modifications, [Modification { id: "new".into(), r#mod: create, update_mask: None }]);
    }
}
