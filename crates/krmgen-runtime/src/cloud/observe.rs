//! Reads a resource for the planner.

use async_trait::async_trait;
use krmgen_kind::ResourceName;
use krmgen_kind::hooks::Context;
use prost_reflect::DynamicMessage;

use super::Failure;
use crate::catalog::LoadedKind;
use crate::hooks;
use crate::plan::{Desired, Observed, differ_in_project_spelling, stated_name};

/// Where actual state comes from: the service, or a file.
#[async_trait]
pub trait Reader: Sync {
    /// None only when the resource is known not to exist.
    async fn get(&self, name: &ResourceName) -> Result<Option<DynamicMessage>, Failure>;
}

/// A resource as the kind's hook leaves it.
pub async fn read(
    kind: &LoadedKind,
    spec: &serde_json::Value,
    name: &ResourceName,
    reader: &dyn Reader,
) -> Result<Option<DynamicMessage>, Failure> {
    let edit = |resource| hooks::after_read(kind, Context::new(Some(name), spec), resource);
    reader.get(name).await?.map(edit).transpose().map_err(Failure::unreadable)
}

/// Reads a resource, and learns from it how the service spells its project.
pub async fn observe(
    kind: &LoadedKind,
    desired: &Desired,
    name: &ResourceName,
    reader: &dyn Reader,
) -> Result<Observed, Failure> {
    let mut links = desired.links.clone();
    let identity = &kind.definition.identity;
    let actual = read(kind, &desired.spec, name, reader).await?;
    let stated = actual.as_ref().and_then(|actual| stated_name(identity, actual));
    if let Some(stated) = &stated {
        links.learn(name.as_str(), stated);
    }
    // The status may have a project's number where the spec has an id. Only the service can say that they are one.
    let respelt = name.pattern().format(|variable| desired.location.scope()?.get(variable).or(name.get(variable)));
    if let Ok(respelt) = respelt
        && stated.is_some()
        && !desired.location.admits(name, &links)
        && differ_in_project_spelling(respelt.as_str(), name.as_str())
        && let Some(other) = reader.get(&respelt).await?.and_then(|other| stated_name(identity, &other))
    {
        links.learn(respelt.as_str(), &other);
    }
    Ok(Observed { name: Some(name.clone()), actual, links })
}
