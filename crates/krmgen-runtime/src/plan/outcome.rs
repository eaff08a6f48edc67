//! What the planner is given of a resource, and what it gives back.

use krmgen_kind::ResourceName;
use prost_reflect::DynamicMessage;

use super::{Applied, Links, Update};
use crate::catalog::LoadedKind;
use crate::message;

/// A resource as it was read.
#[derive(Default)]
pub struct Observed {
    /// The name that was asked for. None until the service has assigned an id.
    pub name: Option<ResourceName>,
    /// None if it does not exist.
    pub actual: Option<DynamicMessage>,
    pub links: Links,
}

pub enum Action {
    Nothing,
    /// With the body.
    Create(DynamicMessage),
    Undelete,
    Update(Update),
}

pub struct Plan {
    pub action: Action,
    /// What counts as applied before the action.
    pub applied: Applied,
    /// What counts as applied once the resource is as desired.
    pub target: Applied,
    /// A sentence for each thing that the object asks for, or has stopped asking for, and that is not sent.
    pub unsent: Vec<String>,
    /// What the record takes note of, and so is told once.
    pub news: Vec<String>,
    pub warnings: Vec<String>,
}

/// The resource's update time, else its etag.
pub fn revision(kind: &LoadedKind, actual: &DynamicMessage) -> Option<String> {
    let fields = [&kind.definition.update_time, &kind.definition.etag];
    fields.into_iter().flatten().find_map(|field| message::text(actual, field))
}
