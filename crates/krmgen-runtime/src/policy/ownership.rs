//! Which object a resource belongs to. It follows from what the objects hold, so that a restart changes nothing.

use krmgen_definition::Endpoint;
use krmgen_kind::ResourceName;

use super::Tenants;
use crate::catalog::LoadedKind;
use crate::plan::{Blocked, FINALIZER, KeyParts, Object, ObjectKey, Reason, Record, known_name};

/// What tells one service from another, whichever kinds it has.
pub fn service_of<'a>(endpoint: &'a Endpoint, group: &'a str) -> &'a str {
    endpoint.host.as_deref().unwrap_or(group)
}

/// A resource among those of all services.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource(Box<str>);

impl Resource {
    pub fn new(kind: &LoadedKind, name: &str) -> Self {
        Self(format!("{}/{name}", kind.service()).into())
    }
}

/// An object's hold on a resource.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub resource: Resource,
    pub holder: ObjectKey,
    /// Whether only the record has the name. Whoever can edit an object can write its record, but seldom its status.
    unconfirmed: bool,
    created: Box<str>,
}

impl Claim {
    /// None if the object is tied to no resource, or to one that its namespace may not manage.
    pub fn of(kind: &LoadedKind, key: &ObjectKey, object: &Object, tenants: &Tenants) -> Option<Self> {
        if object.is_deleting() && !object.has_finalizer(&kind.qualified(FINALIZER)) {
            return None;
        }
        let in_status = known_name(kind, object, &Record::default()).ok().flatten().filter(|_| !object.is_onlooker());
        let unconfirmed = in_status.is_none();
        let name = in_status.or_else(|| {
            let (record, _) = Record::read(kind, object).ok()?.filter(|(record, _)| !record.only_observed(object))?;
            known_name(kind, object, &record).ok()?
        })?;
        tenants.of(key.namespace.as_deref()).admit(Some(&name)).ok()?;
        let created = object.text("metadata.creationTimestamp").unwrap_or_default().into();
        Some(Self { resource: Resource::new(kind, name.as_str()), holder: key.clone(), unconfirmed, created })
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

pub fn conflict(name: &str, owner: &ObjectKey) -> Blocked {
    let message = format!("{name} is managed by {owner}; name another resource, or delete one of the two objects");
    Blocked::because(Reason::ManagementConflict, message)
}

/// Whether a resource that exists is new to the object. One that another controller had Ready is not.
pub fn is_adoption(object: &Object, known: Option<&ResourceName>, record: &Record, recorded: bool) -> bool {
    let was_ready = record.is_inherited(object) || (!recorded && object.ready()["status"] == "True");
    record.only_observed(object) || (known.is_none() && !was_ready)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::plan::ApiType;
    use crate::plan::tests::fixture::{Case, NAME};

    fn claim(kind: &str, created: &str, in_status: bool) -> Claim {
        let record = Record { name: Some(NAME.into()), ..Record::default() }.encode(kind, 1);
        let annotations = json!({"example.com/sync-record": record});
        let metadata = json!({"uid": kind, "creationTimestamp": created, "annotations": annotations});
        let object = Object(json!({"metadata": metadata, "status": {"externalRef": in_status.then_some(NAME)}}));
        let key = ObjectKey::new(&ApiType::new("example.com", "v1", kind, "things"), Some("demo"), "one");
        Claim::of(&Case::new(json!({})).kind, &key, &object, &Tenants::default()).unwrap()
    }

    #[test]
    fn status_outranks_a_record_and_then_the_older_object_wins_in_any_order() {
        let mut claims = [claim("Forged", "2020", false), claim("Copy", "2022", true), claim("First", "2021", true)];
        for _ in 0..claims.len() {
            claims.rotate_left(1);
            assert_eq!(Claim::owner(&claims).unwrap().api.kind, "First");
            assert_eq!(claims[0].resource, claims[1].resource);
        }
    }
}
