//! The short forms that manifests of disks, instances and their templates use. See journals/compute.md.

#[path = "shares.rs"]
mod shares;

use krmgen_kind::hooks::Context;
pub use shares::respell_shares;

use crate::pb::{Items, Metadata, NetworkInterface, Scheduling, SchedulingNodeAffinity, ServiceAccount};

/// `PROJECT/NAME` is an image if the name ends in a date, as public ones do, and else a family.
pub fn complete_image(image: &mut String) {
    let [project, name] = image.split('/').collect::<Vec<_>>()[..] else { return };
    let is_dated = name.rsplit('-').next().is_some_and(|end| end.matches(|c: char| c.is_ascii_digit()).count() == 8);
    *image = match project {
        "family" => format!("global/images/family/{name}"),
        _ if is_dated => format!("projects/{project}/global/images/{name}"),
        _ => format!("projects/{project}/global/images/family/{name}"),
    };
}

pub fn complete_scopes(accounts: &mut [ServiceAccount]) {
    for scope in accounts.iter_mut().flat_map(|account| &mut account.scopes).filter(|scope| !scope.contains('/')) {
        let name = match scope.as_str() {
            "compute-ro" => "compute.readonly".to_owned(),
            "compute-rw" => "compute".to_owned(),
            "service-control" => "servicecontrol".to_owned(),
            "service-management" => "service.management.readonly".to_owned(),
            "sql" => "sqlservice".to_owned(),
            "sql-admin" => "sqlservice.admin".to_owned(),
            "storage-full" => "devstorage.full_control".to_owned(),
            "storage-ro" => "devstorage.read_only".to_owned(),
            "storage-rw" => "devstorage.read_write".to_owned(),
            "trace" => "trace.append".to_owned(),
            "cloud-source-repos" => "source.full_control".to_owned(),
            "cloud-source-repos-ro" => "source.read_only".to_owned(),
            same @ "cloud-platform" => same.to_owned(),
            dashed => dashed.replace('-', "."),
        };
        *scope = format!("https://www.googleapis.com/auth/{name}");
    }
}

/// Completes each subnetwork that is given by its id alone.
pub fn complete_subnetworks(at: Context<'_>, region: Option<&str>, interfaces: &mut [NetworkInterface]) {
    for (index, interface) in interfaces.iter_mut().enumerate() {
        let project = at.spec["networkInterface"][index]["subnetworkProject"].as_str();
        let project = project.or_else(|| at.name?.get("project"));
        if let Some((id, (project, region))) = interface.subnetwork.as_mut().zip(project.zip(region))
            && !id.contains('/')
        {
            *id = format!("projects/{project}/regions/{region}/subnetworks/{id}");
        }
    }
}

pub fn add_startup_script(at: Context<'_>, metadata: &mut Option<Metadata>) {
    if let Some(script) = at.spec["metadataStartupScript"].as_str() {
        let item = Items { key: Some("startup-script".into()), value: Some(script.into()) };
        metadata.get_or_insert_default().items.push(item);
    }
}

pub fn add_node_affinities(at: Context<'_>, scheduling: &mut Option<Scheduling>) {
    for affinity in at.spec["scheduling"]["nodeAffinities"].as_array().into_iter().flatten().map(|it| &it["value"]) {
        let [key, operator] = ["key", "operator"].map(|name| affinity[name].as_str().map(str::to_owned));
        let values = affinity["values"].as_array().into_iter().flatten().filter_map(|it| Some(it.as_str()?.to_owned()));
        let affinity = SchedulingNodeAffinity { key, operator, values: values.collect() };
        scheduling.get_or_insert_default().node_affinities.push(affinity);
    }
}
