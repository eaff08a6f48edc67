//! See journals/compute.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::InstanceTemplate;
use crate::shared;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = InstanceTemplate;

    fn normalize(&self, at: Context<'_>, desired: &mut InstanceTemplate, _: Option<&InstanceTemplate>) {
        let Some(machine) = &mut desired.properties else { return };
        let new_disks = machine.disks.iter_mut().flat_map(|disk| &mut disk.initialize_params);
        new_disks.flat_map(|disk| &mut disk.source_image).for_each(shared::complete_image);
        if let Some(first) = machine.disks.first_mut() {
            first.boot.get_or_insert(true);
        }
        shared::complete_scopes(&mut machine.service_accounts);
        shared::complete_subnetworks(at, at.spec["region"].as_str(), &mut machine.network_interfaces);
        shared::add_startup_script(at, &mut machine.metadata);
        shared::add_node_affinities(at, &mut machine.scheduling);
    }
}
