//! The controller's first step for one object, by the same inquiry that it makes itself.

use std::collections::HashSet;

use async_trait::async_trait;

use super::objects::Objects;
use super::observed::ObservedFile;
use super::owners::Owners;
use super::render::Change;
use crate::catalog::LoadedKind;
use crate::clock;
use crate::cloud::transport::Clients;
use crate::cloud::{SharedDocuments, validate};
use crate::iam::{Digests, Others, Reach, policy_key};
use crate::inquiry::{Backend, Inquiry, ReconcileError, Remote, Surroundings, Turn, some_of};
use crate::k8s::{Object, ObjectKey, Snapshot};
use crate::lifecycle::{Consent, Ending, Name, Origin, Wait};
use crate::plan::{Blocked, Mode};
use crate::policy::{Defaults, PerNamespace, Resource, Routing, Tenants, check_namespace};

pub enum Actual {
    File(ObservedFile),
    Service(Box<PerNamespace<Clients>>),
}

pub struct Predictor<'a> {
    pub objects: Objects<'a>,
    pub actual: Actual,
    pub defaults: Defaults,
    pub routing: Routing,
    pub tenants: Tenants,
    pub owners: Owners,
    pub validate: bool,
    pub documents: SharedDocuments,
}

impl Predictor<'_> {
    pub async fn predict(&self, kind: &LoadedKind, object: &Object, change: &mut Change) -> Result<(), ReconcileError> {
        let namespace =
            self.objects.snapshot(kind, object.namespace().map(ObjectKey::namespace), &mut Vec::new()).await?;
        let namespace = namespace.values().next().map(AsRef::as_ref);
        if let Some(legacy) = self.routing.legacy_controller(kind, object, namespace) {
            change.reason = Some(format!("{legacy} reconciles it"));
            return Ok(());
        }
        let setting = self.defaults.mode(kind, object, namespace)?;
        if setting.mode != Mode::Manage {
            change.warnings.push(format!("{}: nothing is written until that ends", setting.message));
        }
        check_namespace(kind, namespace)?;

        let file;
        let backend = match &self.actual {
            Actual::File(observed) => {
                file = observed.of(kind);
                Backend::Given(&file)
            }
            Actual::Service(clients) => {
                let remote = Remote { clients: clients.of(object.namespace()), documents: &self.documents };
                if self.objects.is_live() { Backend::Service(remote) } else { Backend::ByName(remote) }
            }
        };
        let mut inquiry =
            Inquiry::new(kind, object, (backend, self.tenants.of(object.namespace())), None, clock::system);
        let had_adopted = inquiry.ledger.binding.origin() == Some(Origin::Adopted);
        let turn = inquiry.advance(&mut Around { predictor: self, kind, object, namespace }).await;
        let wanted =
            inquiry.observed.name.as_ref().or(inquiry.desired.as_ref().and_then(|it| it.location.name.as_ref()));
        change.resource_name = inquiry.ledger.binding.name().cloned().or(wanted.map(ToString::to_string));
        match turn? {
            Turn::Wait(wait) => Err(Blocked::new(match wait {
                Wait::Operation => "an operation is under way; plan again once it has ended",
                _ => "a create is under way, or its outcome is unknown; see the object's Ready condition",
            }))?,
            Turn::Failed(failure) => Err(Blocked::new(format!("its last operation has failed: {failure}")))?,
            Turn::Done(Ending::Synced { duplicates }) if !duplicates.is_empty() => {
                change.warnings.push(format!("an earlier create also made {}", some_of(duplicates)));
            }
            Turn::Write(_) | Turn::Done(_) => {}
        }
        if self.objects.is_live() && !had_adopted && inquiry.ledger.binding.origin() == Some(Origin::Adopted) {
            change.warnings.push("the resource exists already, and is adopted".into());
        }
        change.warnings.extend(inquiry.events.iter().map(|(_, sentence)| sentence.clone()));
        let (Some(desired), Some(plan)) = (&inquiry.desired, &inquiry.plan) else { return Ok(()) };
        change.describe(kind, desired, &inquiry.observed, plan);
        if let (Actual::Service(clients), true) = (&self.actual, self.validate) {
            let cloud = inquiry.reads().cloud(clients.of(object.namespace()));
            change.judge(validate(kind, &cloud, desired, &inquiry.observed, &plan.action).await, &desired.location);
        }
        Ok(())
    }
}

struct Around<'a> {
    predictor: &'a Predictor<'a>,
    kind: &'a LoadedKind,
    object: &'a Object,
    namespace: Option<&'a Object>,
}

#[async_trait]
impl Surroundings for Around<'_> {
    async fn snapshot(&mut self, keys: HashSet<ObjectKey>) -> Result<Snapshot, ReconcileError> {
        Ok(self.predictor.objects.snapshot(self.kind, keys, &mut Vec::new()).await?)
    }

    fn owner(&mut self, name: &str, _: bool) -> Result<Option<ObjectKey>, ReconcileError> {
        let (owners, key) = (&self.predictor.owners, self.predictor.objects.key(self.kind, self.object));
        Ok(match self.kind.definition.policy() {
            Some(rules) => {
                owners.declarations.rival(&key, &policy_key(rules, name), &Reach::of(rules.role, self.object.spec()))
            }
            None => owners.of(&Resource::new(self.kind, name)).filter(|owner| **owner != key).cloned(),
        })
    }

    /// Each object is planned against the cluster as it is.
    fn declare(&mut self, _: Option<(String, Digests)>) {}

    async fn others(&mut self, policy: &str) -> Result<Others, ReconcileError> {
        let (declarations, besides) =
            (&self.predictor.owners.declarations, self.predictor.objects.key(self.kind, self.object));
        Ok(Others { declarations: declarations.clone(), policy: policy.to_owned(), besides })
    }

    /// Without the cluster nothing can tell who made a resource, so the update is shown.
    async fn consent(&mut self) -> Result<Consent, ReconcileError> {
        let consent = self.predictor.defaults.consent(self.kind, self.object, self.namespace)?;
        Ok(if consent == Consent::Unstated && !self.predictor.objects.is_live() { Consent::Adopt } else { consent })
    }

    /// No manifest asks for a deletion.
    async fn is_crd_going(&mut self) -> Result<bool, ReconcileError> {
        Ok(false)
    }

    async fn holders(&mut self, _: &[Name]) -> Result<Vec<ObjectKey>, ReconcileError> {
        Ok(Vec::new())
    }
}
