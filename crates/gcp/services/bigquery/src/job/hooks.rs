//! See journals/bigquery.md.

use krmgen_kind::ResourceName;
use krmgen_kind::health::Health;
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::job_configuration_extract::Source;
use crate::pb::{Job, JobConfiguration, TableReference};

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Job;

    fn after_read(&self, _: Context<'_>, actual: &mut Job) {
        let Some(JobConfiguration { query, load, copy, .. }) = &mut actual.configuration else { return };
        let encryptions = [
            query.as_mut().and_then(|it| it.destination_encryption_configuration.as_mut()),
            load.as_mut().and_then(|it| it.destination_encryption_configuration.as_mut()),
            copy.as_mut().and_then(|it| it.destination_encryption_configuration.as_mut()),
        ];
        for key in encryptions.into_iter().flatten().flat_map(|it| &mut it.kms_key_name) {
            key.truncate(key.find("/cryptoKeyVersions/").unwrap_or(key.len()));
        }
    }

    fn normalize(&self, _: Context<'_>, desired: &mut Job, actual: Option<&Job>) {
        let location = &mut desired.job_reference.get_or_insert_default().location;
        if let (Some(wanted), Some(held)) =
            (location, actual.and_then(|job| job.job_reference.as_ref()?.location.as_ref()))
            && wanted.eq_ignore_ascii_case(held)
        {
            wanted.clone_from(held);
        }
        let Some(configuration) = &mut desired.configuration else { return };
        for table in tables(configuration) {
            if let Some([project_id, dataset_id, table_id]) = ids(&table.table_id, ["projects", "datasets", "tables"]) {
                *table = TableReference { project_id, dataset_id, table_id };
            }
        }
        if let Some(dataset) = configuration.query.as_mut().and_then(|query| query.default_dataset.as_mut())
            && let Some(found) = ids(&dataset.dataset_id, ["projects", "datasets"])
        {
            (dataset.project_id, dataset.dataset_id) = found.into();
        }
    }

    fn guard(&self, _: Context<'_>, _: Verb, desired: Option<&Job>, _: Option<&Job>) -> Result<(), String> {
        let mut configuration = desired.and_then(|job| job.configuration.clone()).unwrap_or_default();
        tables(&mut configuration).find(|table| table.dataset_id.is_empty()).map_or(Ok(()), |table| {
            Err(format!("the tableRef {:?} must have the form projects/P/datasets/D/tables/T", table.table_id))
        })
    }

    fn health(&self, _: Context<'_>, actual: &Job, default: Option<Health>) -> Option<Health> {
        let Some(status) = &actual.status else { return default };
        match status.state.as_str() {
            "PENDING" => Some(Health::TaskPending),
            "RUNNING" => Some(Health::TaskRunning),
            "DONE" if status.error_result.is_some() => Some(Health::TaskFailing),
            "DONE" => Some(Health::Completed),
            _ => default,
        }
    }
}

fn tables(configuration: &mut JobConfiguration) -> impl Iterator<Item = &mut TableReference> {
    let JobConfiguration { query, load, copy, extract, .. } = configuration;
    let extracted = extract.iter_mut().filter_map(|it| match &mut it.source {
        Some(Source::SourceTable(table)) => Some(table),
        _ => None,
    });
    extracted
        .chain(query.iter_mut().flat_map(|it| &mut it.destination_table))
        .chain(load.iter_mut().flat_map(|it| &mut it.destination_table))
        .chain(copy.iter_mut().flat_map(|it| it.source_tables.iter_mut().chain(&mut it.destination_table)))
}

/// The ids in a name that has just these collections.
fn ids<const N: usize>(name: &str, collections: [&str; N]) -> Option<[String; N]> {
    let segments: Vec<_> = ResourceName::relative(name).split('/').collect();
    let ids: Vec<_> = segments.iter().skip(1).step_by(2).map(|id| (*id).to_owned()).collect();
    ids.try_into().ok().filter(|_| segments.iter().step_by(2).eq(&collections))
}
