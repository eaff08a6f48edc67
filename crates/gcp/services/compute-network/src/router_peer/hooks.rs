//! See journals/compute.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::RouterBgpPeer;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = RouterBgpPeer;

    fn normalize(&self, _: Context<'_>, desired: &mut RouterBgpPeer, _: Option<&RouterBgpPeer>) {
        desired.enable.iter_mut().for_each(|flag| flag.make_ascii_uppercase());
    }
}
