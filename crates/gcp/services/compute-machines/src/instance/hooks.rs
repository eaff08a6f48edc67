//! See journals/compute.md.

use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{
    AllocationSpecificSkuAllocationAllocatedInstancePropertiesReservedDisk as LocalSsd, AttachedDisk,
    AttachedDiskInitializeParams, Instance,
};
use crate::shared;

const SCRATCH: &str = "SCRATCH";

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Instance;

    fn after_read(&self, _: Context<'_>, actual: &mut Instance) {
        let (boot, others): (Vec<_>, Vec<_>) = actual.disks.iter().cloned().partition(AttachedDisk::boot);
        actual.boot_disk = boot.into_iter().next();
        let (scratch, attached): (Vec<_>, Vec<_>) = others.into_iter().partition(|disk| disk.r#type() == SCRATCH);
        let local = |disk: AttachedDisk| LocalSsd { disk_size_gb: disk.disk_size_gb, interface: disk.interface };
        (actual.scratch_disks, actual.attached_disks) = (scratch.into_iter().map(local).collect(), attached);
    }

    fn normalize(&self, at: Context<'_>, desired: &mut Instance, actual: Option<&Instance>) {
        let zone = at.name.and_then(|name| name.get("zone")).unwrap_or_default();
        shared::complete_subnetworks(at, zone.rsplit_once('-').map(|it| it.0), &mut desired.network_interfaces);
        shared::complete_scopes(&mut desired.service_accounts);
        shared::add_startup_script(at, &mut desired.metadata);
        shared::add_node_affinities(at, &mut desired.scheduling);
        match actual {
            None => desired.first_disks = first_disks(desired, zone),
            Some(actual) => keep_allocated_ranges(desired, actual),
        }
    }

    /// Start fails without the keys of such disks, which would leave the instance stopped.
    fn guard(
        &self,
        _: Context<'_>,
        _: Verb,
        desired: Option<&Instance>,
        actual: Option<&Instance>,
    ) -> Result<(), String> {
        let Some((desired, actual)) = desired.zip(actual) else { return Ok(()) };
        let mut keys = actual.disks.iter().flat_map(|disk| &disk.disk_encryption_key);
        if desired.status.is_some() && desired.status != actual.status && keys.any(|key| key.sha256.is_some()) {
            return Err(
                "an instance whose disks have keys of your own is not stopped or started; do that by hand".into()
            );
        }
        Ok(())
    }
}

fn first_disks(desired: &Instance, zone: &str) -> Vec<AttachedDisk> {
    let boot = desired.boot_disk.clone().map(|mut disk| {
        disk.initialize_params.iter_mut().flat_map(|new| &mut new.source_image).for_each(shared::complete_image);
        AttachedDisk { boot: Some(true), auto_delete: disk.auto_delete.or(Some(true)), ..disk }
    });
    let disk_type = Some(format!("zones/{zone}/diskTypes/local-ssd"));
    let local = AttachedDiskInitializeParams { disk_type, ..Default::default() };
    let scratch = desired.scratch_disks.iter().map(|disk| AttachedDisk {
        r#type: Some(SCRATCH.into()),
        auto_delete: Some(true),
        initialize_params: Some(local.clone()),
        disk_size_gb: disk.disk_size_gb,
        interface: disk.interface.clone(),
        ..Default::default()
    });
    boot.into_iter().chain(scratch).chain(desired.attached_disks.clone()).collect()
}

/// A range that is asked for by its size, as `/24`, reads as the block that was allocated.
fn keep_allocated_ranges(desired: &mut Instance, actual: &Instance) {
    let interfaces = desired.network_interfaces.iter_mut().zip(&actual.network_interfaces);
    for (asked, given) in
        interfaces.flat_map(|(ours, theirs)| ours.alias_ip_ranges.iter_mut().zip(&theirs.alias_ip_ranges))
    {
        if asked.ip_cidr_range().starts_with('/') && given.ip_cidr_range().ends_with(asked.ip_cidr_range()) {
            asked.ip_cidr_range.clone_from(&given.ip_cidr_range);
        }
    }
}
