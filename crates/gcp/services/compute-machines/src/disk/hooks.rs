//! See journals/compute.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::Disk;
use crate::shared::complete_image;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Disk;

    fn normalize(&self, _: Context<'_>, desired: &mut Disk, _: Option<&Disk>) {
        desired.source_image.iter_mut().for_each(complete_image);
    }
}
