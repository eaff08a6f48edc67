//! Which object a resource belongs to. It follows from what the objects hold, so that a restart changes nothing.

use std::ops::Range;
use std::sync::Arc;

use super::Tenant;
use crate::catalog::LoadedKind;
use crate::k8s::{KeyParts, Object, ObjectKey};
use crate::lifecycle::Binding;
use crate::plan::{FINALIZER, name_in_status};

/// A resource among those of all services.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resource(Arc<str>);

impl Resource {
    pub fn new(kind: &LoadedKind, name: &str) -> Self {
        Self(format!("{}/{name}", kind.service()).into())
    }

    /// None unless the tenant may manage it.
    pub fn admitted(kind: &LoadedKind, name: &str, tenant: &Tenant) -> Option<Self> {
        tenant.admit(Some(&kind.definition.identity.parse(name).ok()?)).ok().map(|()| Self::new(kind, name))
    }

    /// The resources that lie under it. In their order, `0` comes next after `/`.
    pub fn descendants(&self) -> Range<Self> {
        let name = self.0.trim_end_matches('/');
        Self(format!("{name}/").into())..Self(format!("{name}0").into())
    }
}

/// An object's hold on a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// One for each spelling of its name.
    pub resources: Vec<Resource>,
    pub holder: ObjectKey,
    /// Whether only the record has the name. Whoever can edit an object can write its record, but seldom its status.
    unconfirmed: bool,
    created: Box<str>,
}

impl Claim {
    /// None if the object is tied to no resource, to one that its namespace may not manage, or to a shared policy.
    pub fn of(kind: &LoadedKind, key: &ObjectKey, object: &Object, binding: &Binding, tenant: &Tenant) -> Option<Self> {
        let is_released = object.is_deleting() && !object.has_finalizer(&kind.qualified(FINALIZER));
        if is_released || kind.definition.policy().is_some() {
            return None;
        }
        let resources: Vec<_> = binding.claims().map_while(|name| Resource::admitted(kind, name, tenant)).collect();
        let unconfirmed = !name_in_status(&kind.definition.identity, object).is_ok_and(|name| name.is_some());
        let created = object.text("metadata.creationTimestamp").unwrap_or_default().into();
        (!resources.is_empty()).then(|| Self { resources, holder: key.clone(), unconfirmed, created })
    }

    /// The holder of the best claim. There are several only if a name was restored, forged or left by others.
    pub fn owner<'a>(claims: impl IntoIterator<Item = &'a Self>) -> Option<&'a ObjectKey> {
        let best = claims.into_iter().min_by_key(|claim| {
            let KeyParts { api, namespace, name } = &*claim.holder;
            (claim.unconfirmed, &claim.created, namespace, name, &api.kind, &api.group)
        });
        best.map(|claim| &claim.holder)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::k8s::ApiType;
    use crate::lifecycle::{Bound, Origin};
    use crate::plan::tests::fixture::{Case, NAME};

    fn claim(kind: &str, created: &str, in_status: bool) -> Claim {
        let metadata = json!({"uid": kind, "creationTimestamp": created});
        let object = Object(json!({"metadata": metadata, "status": {"externalRef": in_status.then_some(NAME)}}));
        let key = ObjectKey::new(&ApiType::new("example.com", "v1", kind, "things"), Some("demo"), "one");
        Claim::of(
            &Case::new(json!({})).kind,
            &key,
            &object,
            &Binding::Bound(Bound::new(NAME, Origin::Created)),
            &Tenant::default(),
        )
        .unwrap()
    }

    #[test]
    fn status_outranks_a_record_and_then_the_older_object_wins_in_any_order() {
        let mut claims = [claim("Forged", "2020", false), claim("Copy", "2022", true), claim("First", "2021", true)];
        for _ in 0..claims.len() {
            claims.rotate_left(1);
            assert_eq!(Claim::owner(&claims).unwrap().api.kind, "First");
            assert_eq!(claims[0].resources, claims[1].resources);
        }
    }
}
