//! Where the answers to the lifecycle's questions come from: the cluster, and the service.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use krmgen_kind::ResourceName;
use krmgen_kind::hooks::Verb as HookVerb;

use super::error::ReconcileError;
use crate::catalog::LoadedKind;
use crate::cloud::transport::Clients;
use crate::cloud::{
    Cloud, Contents, Failure, Freshness, PartCloud, Progress, Reader, SharedDocuments, observe, read, search,
};
use crate::iam::{Digests, Others};
use crate::k8s::{Object, ObjectKey, Snapshot};
use crate::lifecycle::{Candidates, Consent, Name, Operation, Resource, Verb};
use crate::plan::{
    Desired, Observed, Secrets, differ_in_project_spelling, is_tombstone, marker_for, marker_on, stated_name,
};

/// The other objects, as the controller or `plan` knows them.
#[async_trait]
pub trait Surroundings: Send {
    /// The objects at these keys, less those that do not exist.
    async fn snapshot(&mut self, keys: HashSet<ObjectKey>) -> Result<Snapshot, ReconcileError>;

    /// The other object that holds a resource. `is_new` says that this one does not hold it yet.
    fn owner(&mut self, name: &str, is_new: bool) -> Result<Option<ObjectKey>, ReconcileError>;

    /// What the spec of an object of the IAM kinds resolves to, if it does.
    fn declare(&mut self, declared: Option<(String, Digests)>);

    /// What the other objects declare in a policy.
    async fn others(&mut self, policy: &str) -> Result<Others, ReconcileError>;

    async fn consent(&mut self) -> Result<Consent, ReconcileError>;

    /// Whether an earlier object of this name has left its resource behind on purpose.
    async fn was_abandoned(&mut self) -> Result<bool, ReconcileError>;

    async fn is_crd_going(&mut self) -> Result<bool, ReconcileError>;

    /// The objects that the deletion of a resource with these names has to wait for.
    async fn holders(&mut self, names: &[Name]) -> Result<Vec<ObjectKey>, ReconcileError>;
}

/// The way to the services.
#[derive(Clone, Copy)]
pub struct Remote<'a> {
    pub clients: &'a Clients,
    pub documents: &'a SharedDocuments,
}

#[derive(Clone, Copy)]
pub enum Backend<'a> {
    Service(Remote<'a>),
    /// The service, for an object whose past is not known. It is read by name, and never searched.
    ByName(Remote<'a>),
    /// Resources that were read beforehand.
    Given(&'a dyn Reader),
}

impl Backend<'_> {
    pub fn call_timeout(self) -> Duration {
        match self {
            Self::Service(remote) | Self::ByName(remote) => remote.clients.call_timeout(),
            Self::Given(_) => Duration::ZERO,
        }
    }
}

/// The reads for one object.
pub struct Reads<'a> {
    pub backend: Backend<'a>,
    pub kind: &'a LoadedKind,
    pub object: &'a Object,
    pub desired: Option<&'a Desired>,
    /// Those of a write that is under way, besides the spec's.
    pub secrets: &'a Secrets,
    pub freshness: Freshness,
}

impl<'a> Reads<'a> {
    pub fn cloud(&self, clients: &'a Clients) -> Cloud<'a> {
        Cloud::new(clients, self.kind, self.object, self.desired).hiding(self.secrets)
    }

    pub fn part(&self, Remote { clients, documents }: Remote<'a>) -> PartCloud<'a> {
        PartCloud { clients, documents, kind: self.kind, object: self.object, freshness: self.freshness }
    }

    /// None if its target does not exist.
    pub async fn policy(&self, name: &ResourceName) -> Result<Option<Arc<Contents>>, Failure> {
        match self.backend {
            Backend::Given(reader) => Ok(reader.get(name).await?.map(|policy| Contents::new(policy).into())),
            // Boxed, or the passes of all other kinds would keep room for it.
            Backend::Service(remote) | Backend::ByName(remote) => Box::pin(self.part(remote).read(name)).await,
        }
    }

    pub async fn get(&self, name: Option<ResourceName>) -> Result<Observed, Failure> {
        let Some(name) = name else {
            let links = self.desired.map(|desired| desired.links.clone()).unwrap_or_default();
            return Ok(Observed { links, ..Observed::default() });
        };
        let (cloud, part);
        let reader = match self.backend {
            Backend::Given(reader) => reader,
            Backend::Service(remote) | Backend::ByName(remote) if self.kind.definition.part.is_some() => {
                part = self.part(remote);
                &part
            }
            Backend::Service(remote) | Backend::ByName(remote) => {
                cloud = self.cloud(remote.clients);
                &cloud
            }
        };
        if let Some(desired) = self.desired {
            return observe(self.kind, desired, &name, reader).await;
        }
        let actual = read(self.kind, self.object.spec(), &name, reader).await?;
        Ok(Observed { name: Some(name), actual, ..Observed::default() })
    }

    /// What the lifecycle needs to know of a read.
    pub fn describe(&self, observed: &Observed) -> Option<Resource> {
        let (identity, name, actual) =
            (&self.kind.definition.identity, observed.name.as_ref()?, observed.actual.as_ref()?);
        let own_name = stated_name(identity, actual).and_then(|stated| identity.parse(&stated).ok());
        let marker = marker_on(self.kind, actual);
        Some(Resource {
            is_tombstone: is_tombstone(self.kind, actual),
            has_our_marker: marker.is_some() && marker == marker_for(self.kind, self.object),
            alias: own_name.map(|own| own.to_string()).filter(|own| differ_in_project_spelling(own, name.as_str())),
        })
    }

    pub async fn search(&self, parent: Option<&ResourceName>) -> Result<Candidates, Failure> {
        let Backend::Service(Remote { clients, .. }) = self.backend else { return Ok(Candidates::default()) };
        search(self.kind, self.object, self.desired, parent, &self.cloud(clients)).await
    }

    pub async fn poll(&self, operation: &Operation, scope: Option<&ResourceName>) -> Result<Progress, Failure> {
        let Backend::Service(Remote { clients, .. }) = self.backend else {
            return Ok(Progress::Pending(operation.name.clone()));
        };
        let verb = match operation.verb {
            Verb::Create | Verb::Undelete => HookVerb::Create,
            Verb::Update => HookVerb::Update,
            Verb::Delete => HookVerb::Delete,
        };
        self.cloud(clients).poll(verb, &operation.name, scope).await
    }
}
