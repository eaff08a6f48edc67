//! Keeps the Secret and the ConfigMap that an object publishes its outputs to.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Map;

use super::findings::own_resource;
use super::owned::{Owner, failed};
use super::shared::Shared;
use crate::inquiry::Inquiry;
use crate::k8s::ObjectKey;
use crate::plan::{Blocked, Mode, Output, output_target, outputs};
use crate::policy::Resource;

/// Writes the outputs that the annotations name, and deletes those that they named before.
pub async fn publish(shared: &Shared, key: &ObjectKey, inquiry: &mut Inquiry<'_>, mode: Mode) -> Result<(), Blocked> {
    let (Some(actual), Some(desired)) = (own_resource(inquiry, Some(mode)), &inquiry.desired) else { return Ok(()) };
    let (kind, cluster) = (inquiry.kind, &shared.cluster);
    let owner = Owner::of(kind, key, inquiry.object);
    let mut names = inquiry.observed.name.iter().map(ToString::to_string).chain(inquiry.alias());
    let is_anothers = names.any(|name| shared.claims.other_owner(key, &Resource::new(kind, &name)).is_some());
    let mut wanted = BTreeSet::new();
    for Output { target, data } in outputs(kind, inquiry.object, actual, &desired.secrets)? {
        let is_secret = target.api.kind == "Secret";
        if is_secret && is_anothers {
            return Err(failed("another object manages the resource, and only that one may publish to a Secret"));
        }
        if is_secret && kind.definition.issued.is_some() && target.name == key.name {
            return Err(failed(format!("{target} holds what the service issued; publish to another name")));
        }
        let encode = |text: String| if is_secret { BASE64_STANDARD.encode(text) } else { text };
        let data = data.into_iter().map(|(key, text)| (key, encode(text).into())).collect();
        owner.write(cluster, &target, data, Map::new()).await?;
        let recorded = format!("{}/{}", target.api.kind, target.name);
        inquiry.ledger.contents.outputs.insert(recorded.clone());
        wanted.insert(recorded);
    }
    for old in inquiry.ledger.contents.outputs.difference(&wanted) {
        if let Some(target) =
            old.split_once('/').and_then(|(sort, name)| output_target(sort, key.namespace.as_deref()?, name))
        {
            owner.remove(cluster, &target).await.map_err(failed)?;
        }
    }
    inquiry.ledger.contents.outputs = wanted;
    Ok(())
}
