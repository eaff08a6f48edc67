//! Reads a resource for the planner.

use async_trait::async_trait;
use krmgen_definition::Vacancy;
use krmgen_kind::ResourceName;
use krmgen_kind::hooks::Context;
use prost_reflect::DynamicMessage;

use super::{Failure, added};
use crate::catalog::LoadedKind;
use crate::plan::{Desired, Location, Observed, differ_in_project_spelling, scalar_at, stated_name};
use crate::{hooks, message};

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
    let Some(mut resource) = reader.get(name).await?.filter(|resource| !is_vacant(kind, resource)) else {
        return Ok(None);
    };
    added::derive(kind, &Location::of(name.clone()), &mut resource);
    hooks::after_read(kind, Context::new(Some(name), spec), resource).map(Some).map_err(Failure::unreadable)
}

/// Whether this is what the service shows of a resource that does not exist.
pub fn is_vacant(kind: &LoadedKind, resource: &DynamicMessage) -> bool {
    match &kind.definition.methods.vacancy {
        None => false,
        Some(Vacancy::Unset(paths)) => paths.iter().all(|path| message::get(resource, path).is_none()),
        Some(Vacancy::State { field, values }) => scalar_at(resource, field).is_some_and(|it| values.contains(&it)),
    }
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
