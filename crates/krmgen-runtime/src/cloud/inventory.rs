//! Finds the resources of a kind under a parent.

use krmgen_definition::{IdSource, Identity, Input, Method};
use krmgen_kind::ResourceName;
use prost_reflect::DynamicMessage;
use serde_json::json;

use super::observe::is_vacant;
use super::transport::Clients;
use super::{Cloud, Failure, Inputs};
use crate::catalog::LoadedKind;
use crate::k8s::Object;
use crate::message;
use crate::plan::{Location, assigned_name, is_tombstone, stated_id, stated_name};

/// Stands for every id in the parent of a List.
const ANY: &str = "-";

/// Where the resources of one kind lie.
pub enum Collection<'a> {
    Singleton(ResourceName),
    Listed { method: &'a Method, location: Location, body: Option<DynamicMessage> },
}

#[derive(Debug, thiserror::Error)]
pub enum CollectionError {
    #[error("its service has no List method; give the name of each resource")]
    NoList,
    #[error("give the name of a resource, or a --parent of the form {0}")]
    Parent(String),
    #[error("it has no parent; leave --parent out")]
    NoParent,
}

impl<'a> Collection<'a> {
    pub fn under(kind: &'a LoadedKind, parent: Option<&str>) -> Result<Self, CollectionError> {
        let (identity, list) = (&kind.definition.identity, kind.definition.methods.list.as_ref());
        let fitting = identity.forms.iter().find_map(|form| match (form.pattern.parent(), parent) {
            (Some(pattern), Some(parent)) => Some((form, Some(pattern.parse(parent).ok()?))),
            (None, None) => Some((form, None)),
            _ => None,
        });
        let Some((form, parent)) = fitting else {
            let patterns = identity.forms.iter().filter_map(|form| Some(form.pattern.parent()?.to_string()));
            let patterns: Vec<_> = patterns.collect();
            if !patterns.is_empty() {
                return Err(CollectionError::Parent(patterns.join(" or ")));
            }
            let method = list.ok_or(CollectionError::NoList)?;
            let body =
                parent.and_then(|parent| holding_parent(kind, method, parent)).ok_or(CollectionError::NoParent)?;
            return Ok(Self::Listed { method, location: Location::default(), body: Some(body) });
        };
        if identity.id == IdSource::Singleton
            && let Ok(name) = form.pattern.format(|variable| parent.as_ref()?.get(variable))
        {
            return Ok(Self::Singleton(name));
        }
        let location = Location { name: None, parent };
        Ok(Self::Listed { method: list.ok_or(CollectionError::NoList)?, location, body: None })
    }

    /// Whether the parent is a part of the resources' names, so that it is known to be one that they can have.
    pub fn is_by_name(&self) -> bool {
        !matches!(self, Self::Listed { body: Some(_), .. })
    }

    /// The name of each live resource, from all pages, or why one has none that an object could hold.
    pub async fn names(
        &self,
        clients: &Clients,
        kind: &LoadedKind,
    ) -> Result<Vec<Result<ResourceName, String>>, Failure> {
        let (method, location, body) = match self {
            Self::Singleton(name) => return Ok(vec![Ok(name.clone())]),
            Self::Listed { method, location, body } => (method, location, body.as_ref()),
        };
        let (identity, no_object) = (&kind.definition.identity, Object(json!({})));
        let (cloud, inputs) = (Cloud::new(clients, kind, &no_object, None), Inputs { body, ..Inputs::at(location) });
        let items = cloud.list(method, inputs, |item| !is_tombstone(kind, item) && !is_vacant(kind, item)).await?;
        let name = |item| {
            let stated = stated_name(identity, item).ok_or("a listed resource has no name")?;
            listed_name(identity, location.parent.as_ref(), &stated)
        };
        Ok(items.iter().map(name).collect())
    }
}

/// A resource with `parent` in the field that List takes it from, for a kind whose names do not hold their parent.
fn holding_parent(kind: &LoadedKind, list: &Method, parent: &str) -> Option<DynamicMessage> {
    let path = list.request.iter().find_map(|(field, input)| match input {
        Input::Parent => Some(field),
        Input::Field(path) => Some(path),
        _ => None,
    })?;
    let mut body = DynamicMessage::new(kind.message.clone());
    message::set_json(&mut body, path, parent.into()).map(|()| body)
}

/// The name with its parent spelt as it was asked for: the service may answer with a project's number.
fn listed_name(identity: &Identity, parent: Option<&ResourceName>, stated: &str) -> Result<ResourceName, String> {
    let asked = |variable: &str| parent?.get(variable).filter(|value| *value != ANY);
    let respelt = |theirs: ResourceName| theirs.pattern().format(|variable| asked(variable).or(theirs.get(variable)));
    identity.parse(stated).and_then(respelt).or_else(|error| {
        let exact = parent.is_none_or(|parent| parent.values().all(|(_, value)| value != ANY));
        let from_id = assigned_name(identity, parent.map(ResourceName::as_str), stated);
        from_id.filter(|_| exact && stated_id(identity, stated) == stated).ok_or_else(|| error.to_string())
    })
}
