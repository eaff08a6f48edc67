//! The kind's own `mapper.rs`, with the fault that the current test chose.

use std::cell::Cell;

pub use faithful::{first_to_proto, last_to_proto, limit_to_proto, load_status_from_proto, load_status_to_proto};
use krmgen_kind::Scope;

use crate::pb::Manual;
use crate::{faithful, types};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Drop,
    Swap,
    LoseArm,
}

thread_local! {
    pub static FAULT: Cell<Option<Fault>> = const { Cell::new(None) };
}

pub fn first_from_proto(scope: &Scope, from: &Manual) -> Option<String> {
    match FAULT.get() {
        Some(Fault::Swap) => faithful::last_from_proto(scope, from),
        _ => faithful::first_from_proto(scope, from),
    }
}

pub fn last_from_proto(scope: &Scope, from: &Manual) -> Option<String> {
    match FAULT.get() {
        Some(Fault::Drop) => None,
        Some(Fault::Swap) => faithful::first_from_proto(scope, from),
        _ => faithful::last_from_proto(scope, from),
    }
}

pub fn limit_from_proto(scope: &Scope, from: &Manual) -> Option<types::Limit> {
    let mut limit = faithful::limit_from_proto(scope, from)?;
    limit.bytes.take_if(|_| FAULT.get() == Some(Fault::LoseArm));
    Some(limit)
}
