//! The other objects, as the controller's caches have them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use super::abandoned;
use super::claims::Reservation;
use super::shared::{Shared, Unlisted};
use crate::catalog::LoadedKind;
use crate::iam::{Digests, Others, Reach, policy_key};
use crate::inquiry::{ReconcileError, Surroundings, binding_of, declared, recorded_name};
use crate::k8s::{ApiType, ClusterError, Object, ObjectKey, Snapshot, crd_type};
use crate::lifecycle::{Consent, Name};
use crate::lock;
use crate::plan::{Blocked, Checked, Mode, Stated, Unnamed};
use crate::policy::Resource;

/// More parents than any name has. It ends a cycle of referents.
const DEEPEST: u32 = 8;
const UNTIL_LISTED: Duration = Duration::from_millis(250);

pub struct Neighbours<'a> {
    pub shared: &'a Shared,
    pub kind: &'a LoadedKind,
    pub key: &'a ObjectKey,
    pub object: &'a Object,
    pub namespace: Option<Arc<Object>>,
    /// None for a check that runs outside the queue, beside any real pass, and so must leave no trace.
    pub reservations: Option<Vec<Reservation>>,
}

#[async_trait]
impl Surroundings for Neighbours<'_> {
    /// From now on a change to any of them wakes the object.
    async fn snapshot(&mut self, mut keys: HashSet<ObjectKey>) -> Result<Snapshot, ReconcileError> {
        let own = self.key.namespace.as_deref().and_then(|name| keys.take(&ObjectKey::namespace(name)));
        if self.reservations.is_some() {
            self.shared.referents.register(self.key, keys.clone());
        }
        let mut snapshot = named_referents(self.shared, self.kind, keys, 0).await?;
        snapshot.extend(own.zip(self.namespace.clone()));
        Ok(snapshot)
    }

    fn owner(&mut self, name: &str, is_new: bool) -> Result<Option<ObjectKey>, ReconcileError> {
        if is_new {
            self.require_listed(|other| other.service() == self.kind.service())?;
        }
        if let Some(rules) = self.kind.definition.policy() {
            let (policy, reach) = (policy_key(rules, name), Reach::of(rules.role, self.object.spec()));
            return Ok(self.shared.grants.declarations.reserve(self.key, &policy, &reach));
        }
        let resource = self.shared.holders.shared(Resource::new(self.kind, name));
        Ok(match &mut self.reservations {
            Some(held) => self.shared.claims.take(self.key, resource, held).err(),
            None => self.shared.claims.other_owner(self.key, &resource),
        })
    }

    fn declare(&mut self, declared: Option<(String, Digests)>) {
        self.shared.grants.declarations.declare(self.key, (self.object.uid(), self.object.generation()), declared);
    }

    /// An object that has just been applied or edited counts, though it has not had its pass.
    async fn others(&mut self, policy: &str) -> Result<Others, ReconcileError> {
        self.require_listed(|other| other.definition.policy().is_some())?;
        let declarations = Arc::clone(&self.shared.grants.declarations);
        for key in declarations.stale() {
            if let Some((kind, object)) = self.shared.kind(&key.api).zip(self.shared.store.get_of_any_shard(&key)) {
                let declared = declared_by(self.shared, &kind, &object).await?;
                declarations.declare(&key, (object.uid(), object.generation()), declared);
            }
        }
        Ok(Others { declarations, policy: policy.to_owned(), besides: self.key.clone() })
    }

    /// The namespace is read past the cache, since an adoption cannot be undone.
    async fn consent(&mut self) -> Result<Consent, ReconcileError> {
        let namespace = match &self.key.namespace {
            Some(name) => self.shared.namespaces.read(name).await?,
            None => None,
        };
        Ok(self.shared.settings.defaults.consent(self.kind, self.object, namespace.as_deref())?)
    }

    async fn was_abandoned(&mut self) -> Result<bool, ReconcileError> {
        Ok(abandoned::is_noted(self.shared, self.key).await?)
    }

    async fn is_crd_going(&mut self) -> Result<bool, ReconcileError> {
        let crd = ObjectKey::new(&crd_type(), None, &self.key.api.crd_name());
        Ok(self.shared.cluster.get_metadata(&crd).await?.is_none_or(|crd| crd.is_deleting()))
    }

    async fn holders(&mut self, names: &[Name]) -> Result<Vec<ObjectKey>, ReconcileError> {
        if self.kind.definition.policy().is_some() {
            return Ok(Vec::new());
        }
        let is_related = |other: &LoadedKind| other.service() == self.kind.service();
        let may_refer = |other: &LoadedKind| {
            let mut targets = other.definition.references().into_iter().flat_map(|reference| &reference.targets);
            targets.any(|target| ApiType::of_target(target) == self.key.api)
        };
        self.require_listed(|other| is_related(other) || may_refer(other))?;
        // A pass of its own locates each object, and some have not had one yet.
        for key in self.shared.holders.unlocated() {
            if let Some(kind) = self.shared.kind(&key.api).filter(|kind| is_related(kind))
                && let Some(object) = self.shared.store.get_of_any_shard(&key)
            {
                let name = locate(self.shared, &kind, &object, 0).await?;
                self.shared.holders.located(&key, Some(name.iter().map(|name| Resource::new(&kind, name)).collect()));
            }
        }
        let resources: Vec<_> = names.iter().map(|name| Resource::new(self.kind, name)).collect();
        Ok(self.shared.holders.of(self.key, &resources))
    }
}

impl Neighbours<'_> {
    /// Fails while the objects of a kind that `matters` are not known.
    pub fn require_listed(&self, matters: impl Fn(&LoadedKind) -> bool) -> Result<(), ReconcileError> {
        let unlisted = lock(&self.shared.unlisted).clone();
        match unlisted.iter().find(|(api, _)| self.shared.kind(api).is_some_and(|kind| matters(&kind))) {
            None => Ok(()),
            Some((_, Unlisted::OnItsWay)) => Err(ReconcileError::Deferred(Some(UNTIL_LISTED))),
            Some((api, Unlisted::Failing)) => Err(Blocked::new(format!(
                "the objects of {} cannot be listed, and one of them may hold or use the resource; the manager's log \
                 says why, and --kinds can leave that kind out",
                api.kind
            )))?,
        }
    }
}

/// The objects at `keys`. One whose CRD has no place for its name gets it here.
async fn named_referents(
    shared: &Shared,
    referrer: &LoadedKind,
    keys: HashSet<ObjectKey>,
    depth: u32,
) -> Result<Snapshot, ClusterError> {
    let mut snapshot = shared.referents.snapshot(keys).await?;
    for (key, referent) in snapshot.iter_mut().filter(|(_, referent)| referent.external_ref().is_none()) {
        let name = match recorded_name(referrer, referent) {
            None if referent.is_settled() && depth < DEEPEST => {
                Box::pin(name_of(shared, referrer, key, referent, depth)).await?
            }
            recorded => recorded,
        };
        if let Some(name) = name {
            Arc::make_mut(referent).0["status"]["externalRef"] = name.into();
        }
    }
    Ok(snapshot)
}

/// The name of an object that another controller left Ready.
async fn name_of(
    shared: &Shared,
    referrer: &LoadedKind,
    key: &ObjectKey,
    object: &Object,
    depth: u32,
) -> Result<Option<Name>, ClusterError> {
    let Some(kind) = shared.kind(&key.api) else {
        let Some(unnamed) = Unnamed::new(referrer, key, object) else { return Ok(None) };
        let parents = parents(shared, referrer, object, unnamed.dependencies(), depth).await?;
        return Ok(parents.and_then(|parents| unnamed.name(&parents)));
    };
    match binding_of(&kind, object).name() {
        Some(name) => Ok(Some(name.clone())),
        None => locate(shared, &kind, object, depth).await,
    }
}

/// The name that an object's spec gives, if its tenant may have it.
async fn locate(shared: &Shared, kind: &LoadedKind, object: &Object, depth: u32) -> Result<Option<Name>, ClusterError> {
    let Ok(checked) = Checked::new(kind, object) else { return Ok(None) };
    let parents = parents(shared, kind, object, checked.name_dependencies(), depth).await?;
    let name = parents.and_then(|parents| checked.locate(&parents).ok()?.name);
    let tenant = shared.settings.tenants.of(object.namespace());
    Ok(name.filter(|name| tenant.admit(Some(name)).is_ok()).map(|name| name.to_string()))
}

/// What the spec of an object of the IAM kinds resolves to, if it does, is not only observed, and its tenant may have that.
async fn declared_by(
    shared: &Shared,
    kind: &LoadedKind,
    object: &Object,
) -> Result<Option<(String, Digests)>, ClusterError> {
    let namespace = shared.namespaces.get(object.namespace().unwrap_or_default()).await?;
    if shared.settings.defaults.mode(kind, object, namespace.as_deref(), None).is_ok_and(|it| it.mode == Mode::Observe)
    {
        return Ok(None);
    }
    let Ok(checked) = Checked::new(kind, object) else { return Ok(None) };
    let Ok(Stated::Policy(spec)) = Stated::new(&checked) else { return Ok(None) };
    let keys = spec.name_dependencies().into_iter().chain(spec.members()).collect();
    let pinned = binding_of(kind, object).name().and_then(|name| kind.definition.identity.parse(name).ok());
    let desired = parents(shared, kind, object, keys, 0).await?.and_then(|it| spec.resolve(&it, pinned.as_ref()).ok());
    let tenant = shared.settings.tenants.of(object.namespace());
    Ok(desired.filter(|desired| tenant.admit(desired.location.scope()).is_ok()).and_then(|it| declared(kind, &it)))
}

/// What an object's name depends on. None if its tenant may not refer to that.
async fn parents(
    shared: &Shared,
    referrer: &LoadedKind,
    object: &Object,
    mut keys: HashSet<ObjectKey>,
    depth: u32,
) -> Result<Option<Snapshot>, ClusterError> {
    let namespace = object.namespace();
    if shared.settings.tenants.of(namespace).admit_references(namespace, &keys).is_err() {
        return Ok(None);
    }
    let own = namespace.and_then(|name| keys.take(&ObjectKey::namespace(name)));
    let mut snapshot = named_referents(shared, referrer, keys, depth + 1).await?;
    if let Some(key) = own {
        snapshot.extend(shared.namespaces.get(&key.name).await?.map(|namespace| (key, namespace)));
    }
    Ok(Some(snapshot))
}
