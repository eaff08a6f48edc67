//! The controller's first step for one object, by the same inquiry that it makes itself.

use std::collections::HashSet;

use async_trait::async_trait;

use super::change::{Access, Change, Verdict};
use super::objects::{Objects, Outlook};
use super::observed::{Fresh, ObservedFile};
use super::owners::Owners;
use super::unknown::has_unknown;
use crate::catalog::LoadedKind;
use crate::cli::policy::PolicyArgs;
use crate::clock;
use crate::cloud::{Reader, SharedDocuments, validate};
use crate::config_connector::{Caller, Callers, ContextKinds, Terms};
use crate::iam::{Declaration, Digests, Others, Reach, policy_key, target_of};
use crate::inquiry::{
    Backend, Inquiry, ReconcileError, Remote, Surroundings, Turn, differences, proposal, some_of, why_kept,
};
use crate::k8s::{Object, ObjectKey, Snapshot};
use crate::lifecycle::{Binding, Bound, Consent, Contents, Ending, Fate, Name, Origin, Wait, Write};
use crate::plan::{Action, Blocked, Mode, revision, status_fields};
use crate::policy::{Resource, Tenants, check_namespace};

pub enum Actual {
    File(ObservedFile),
    Service(Box<Callers>),
}

/// What is the same for the input and for its base.
pub struct Predictor {
    pub actual: Actual,
    pub policy: PolicyArgs,
    pub tenants: Tenants,
    /// None unless the project stands in for Config Connector.
    pub context_kinds: Option<ContextKinds>,
    /// Whether the cluster serves those.
    pub has_contexts: bool,
    pub owners: Owners,
    pub documents: SharedDocuments,
}

/// What the record of an object would hold, had its manifest in the base been applied.
#[derive(Clone)]
pub struct Past {
    pub name: Name,
    pub contents: Contents,
    /// Whether its resource was found.
    pub exists: bool,
}

/// One object, and what is known of it besides.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub kind: &'a LoadedKind,
    pub object: &'a Object,
    pub objects: &'a Objects<'a>,
    pub namespace: Option<&'a Object>,
    pub past: Option<&'a Past>,
    pub is_removed: bool,
    /// Whether it lies under a resource that the plan creates, so that the service cannot be asked.
    pub is_fresh: bool,
    pub validate: bool,
}

/// What else a prediction tells, besides the change.
#[derive(Default)]
pub struct Findings {
    pub outlook: Option<Outlook>,
    pub past: Option<Past>,
    /// Whether its resource was there before it, unless the base has it too.
    pub is_unclaimed: bool,
    /// Whether it is blocked, and its resource was not found or could not be read.
    pub is_unread: bool,
    /// The grants that its spec declares.
    pub declared: Vec<Access>,
}

impl Predictor {
    async fn terms(&self, question: Question<'_>) -> Result<Terms, ReconcileError> {
        let (Some(kinds), namespace) = (&self.context_kinds, question.object.namespace()) else {
            return Ok(Terms::default());
        };
        let mut found = [None, None];
        for (slot, key) in found.iter_mut().zip(kinds.keys(namespace)) {
            if self.has_contexts || question.objects.manifest(&key).is_some() {
                *slot = question.objects.find(&key).await?;
            }
        }
        let has_identity = self.tenants.of(namespace).has_identity();
        let terms = Terms::of(found.each_ref().map(Option::as_ref), &self.policy.ignore_config_connector, has_identity);
        // Without the cluster, the caller's own credentials do the reading.
        Ok(if question.objects.is_live() { terms } else { Terms { caller: Ok(Caller::default()), ..terms } })
    }

    pub async fn predict(
        &self,
        question: Question<'_>,
        change: &mut Change,
        found: &mut Findings,
    ) -> Result<(), ReconcileError> {
        let (Question { kind, object, namespace, .. }, defaults) = (question, self.policy.defaults);
        if let Some(legacy) = self.policy.routing.legacy_controller(kind, object, namespace) {
            change.reason = Some(format!("{legacy} reconciles it"));
            return Ok(());
        }
        let terms = self.terms(question).await?;
        let setting = defaults.mode(kind, object, namespace, terms.paused_by)?;
        let is_let_go = question.is_removed && setting.mode == Mode::Observe;
        if !setting.mode.manages() && !is_let_go {
            change.warnings.push(format!("{}: nothing is written until that ends", setting.message));
        }

        let (file, fresh, clients) = match &self.actual {
            Actual::File(observed) => (Some(observed.of(kind)), Fresh(kind), None),
            Actual::Service(callers) => (None, Fresh(kind), Some(callers.of(object.namespace(), &terms.caller?)?)),
        };
        let backend = match (&clients, &file) {
            (Some(clients), _) if !question.is_fresh => {
                let remote = Remote { clients, documents: &self.documents };
                if question.objects.is_live() { Backend::Service(remote) } else { Backend::ByName(remote) }
            }
            (_, Some(file)) if !question.is_fresh => Backend::Given(file as &dyn Reader),
            _ => Backend::Given(&fresh),
        };
        let mut inquiry =
            Inquiry::new(kind, object, (backend, self.tenants.of(object.namespace())), None, clock::system);
        if let Some(past) = question.past.filter(|past| past.exists || question.is_removed) {
            inquiry.ledger.rebind(Binding::Bound(Bound::new(&past.name, Origin::Created)));
            inquiry.ledger.contents = past.contents.clone();
        }
        let around = &mut Around { predictor: self, question };
        if question.is_removed {
            let (removal, mistake) = defaults.removal(kind, object, namespace, setting.mode);
            inquiry.delete(removal, mistake);
        } else {
            check_namespace(kind, namespace)?;
            inquiry.replacement = defaults.replacement(kind, object, namespace);
            inquiry.resolve(around).await?;
            let scope = inquiry.desired.as_ref().and_then(|desired| desired.location.scope());
            if !question.is_fresh && inquiry.scope().is_none() && scope.is_some_and(|it| has_unknown(it.as_str())) {
                return Box::pin(self.predict(Question { is_fresh: true, ..question }, change, found)).await;
            }
        }
        let had_origin = inquiry.ledger.binding.origin().is_some();
        let turn = inquiry.advance(around).await;
        let wanted =
            inquiry.observed.name.as_ref().or(inquiry.desired.as_ref().and_then(|it| it.location.name.as_ref()));
        change.resource_name = inquiry.ledger.binding.name().cloned().or(wanted.map(ToString::to_string));
        found.is_unclaimed =
            !had_origin && !question.is_fresh && inquiry.ledger.binding.origin() == Some(Origin::Adopted);
        found.is_unread = turn.is_err() && inquiry.desired.is_some() && inquiry.observed.actual.is_none();
        look_ahead(&inquiry, question, found);
        describe(&inquiry, turn?, question, change)?;
        if let (Some(clients), Some(desired), Some(plan)) = (&clients, &inquiry.desired, &inquiry.plan)
            && question.validate
            && change.action != Verdict::Replace
        {
            let answer =
                if has_unknown(&desired.spec.to_string()) || change.resource_name.as_deref().is_some_and(has_unknown) {
                    Ok(vec!["some of its values are not known yet".to_owned()])
                } else {
                    validate(kind, &inquiry.reads().cloud(clients), desired, &inquiry.observed, &plan.action).await
                };
            change.judge(answer, &desired.location);
        }
        Ok(())
    }
}

/// What the object's dependents would see, and what its record would hold.
fn look_ahead(
    inquiry: &Inquiry<'_>,
    Question { kind, object, objects, is_fresh, .. }: Question<'_>,
    found: &mut Findings,
) {
    let (Some(desired), actual) = (&inquiry.desired, inquiry.observed.actual.as_ref().filter(|_| !is_fresh)) else {
        return;
    };
    let unassigned = || {
        objects.unknowns.name_of(
            &objects.key(kind, object),
            &kind.definition.identity,
            desired.location.parent.as_ref(),
        )
    };
    let name = inquiry.observed.name.as_ref().or(desired.location.name.as_ref()).map(ToString::to_string);
    let Some(name) = name.or_else(unassigned) else { return };
    let policy = kind.definition.policy().and_then(|rules| Some((rules.role, target_of(rules, &name)?.1)));
    if let Some((role, target)) = &policy {
        let entries = Declaration::of(*role, &desired.spec).entries.into_values();
        found.declared = entries.filter_map(|entry| Access::of(&entry, true, target.as_str())).collect();
    }
    let applied = inquiry.plan.as_ref().map(|plan| plan.target.clone()).unwrap_or_default();
    let contents = Contents { applied, revision: actual.and_then(|it| revision(kind, it)), ..Contents::default() };
    found.past =
        Some(Past { name: name.clone(), contents, exists: actual.is_some() || (policy.is_some() && !is_fresh) });
    found.outlook = match actual {
        Some(actual) => Some(Outlook::Present { name, status: status_fields(kind, actual).unwrap_or_default() }),
        None => inquiry.plan.is_some().then_some(Outlook::Coming { name }),
    };
}

fn describe(inquiry: &Inquiry<'_>, turn: Turn, question: Question<'_>, change: &mut Change) -> Result<(), Blocked> {
    let (kind, ledger) = (inquiry.kind, &inquiry.ledger);
    change.warnings.extend(inquiry.events.iter().map(|(_, sentence)| sentence.clone()));
    if let (Some(desired), Some(plan)) = (&inquiry.desired, &inquiry.plan) {
        change.describe(kind, desired, &inquiry.observed, plan);
    }
    let write = match turn {
        Turn::Wait(Wait::Operation | Wait::Delete) => {
            Err(Blocked::new("an operation is under way; plan again once it has ended"))?
        }
        Turn::Wait(_) => {
            Err(Blocked::new("a create is under way, or its outcome is unknown; see the object's Ready condition"))?
        }
        Turn::Failed(failure) => Err(Blocked::new(format!("its last operation has failed: {failure}")))?,
        Turn::Done(Ending::Released(fate)) => {
            let why = if let Fate::Kept(kept) = fate { Some(why_kept(kind, &kept)) } else { None };
            change.action = if why.is_some() { Verdict::Abandon } else { Verdict::Delete };
            change.reason = Some(
                why.map_or("the object has no resource".into(), |why| format!("the resource is kept, since {why}")),
            );
            return Ok(());
        }
        Turn::Done(Ending::Synced { duplicates }) if !duplicates.is_empty() => {
            change.warnings.push(format!("an earlier create also made {}", some_of(duplicates)));
            return Ok(());
        }
        Turn::Done(_) => return Ok(()),
        Turn::Write(write) => write,
    };
    let policy = kind.definition.policy().zip(change.resource_name.as_ref());
    if let Some((_, target)) = policy.and_then(|(rules, name)| target_of(rules, name)) {
        let gained = inquiry.changes.iter().flat_map(|change| &change.add).map(|entry| (entry, true));
        let entries = gained.chain(inquiry.revoked.iter().map(|entry| (entry, false)));
        change.access = entries.filter_map(|(entry, gains)| Access::of(entry, gains, target.as_str())).collect();
    }
    // Another API's members may have any form.
    if kind.definition.config_connector
        && let Some(Access { member, .. }) = change.access.iter().find(|it| it.gains && it.lacks_googles_prefix())
    {
        let remedy = "start it with its type, such as `user:`, `group:` or `serviceAccount:`";
        return Err(Blocked::new(format!("Google Cloud refuses the member `{member}`; {remedy}")));
    }
    match &write {
        Write::Replace(_) => {
            (change.action, change.destroys, change.diff) = (Verdict::Replace, true, differences(inquiry).to_vec());
        }
        Write::Delete(name) => {
            let is_missing =
                !question.is_fresh && inquiry.observed.actual.is_none() && kind.definition.policy().is_none();
            change.action = Verdict::Delete;
            change.destroys =
                !is_missing && kind.definition.policy().is_none() && !kind.definition.methods.deletes_by_reset();
            change.warnings.extend(is_missing.then(|| format!("{name} is not found")));
            change
                .warnings
                .extend(inquiry.is_forced().then(|| "it is forced, so all that it holds goes with it".into()));
        }
        Write::Create(_) | Write::Undelete(_) | Write::Update(_) => {}
    }
    // An update in place of a create starts from what the service makes, which is not known yet.
    let is_exact = !question.is_fresh
        || kind.definition.policy().is_some()
        || matches!(inquiry.plan.as_ref().map(|it| &it.action), Some(Action::Create(_)));
    let is_known = inquiry.desired.as_ref().is_none_or(|it| !has_unknown(&format!("{} {:?}", it.spec, it.location)));
    if question.objects.is_live() && is_exact && is_known {
        change.digest = Some(ledger.contents.approval.digest_for(&proposal(inquiry, &write), &ledger.binding));
    }
    Ok(())
}

struct Around<'a> {
    predictor: &'a Predictor,
    question: Question<'a>,
}

impl Around<'_> {
    fn key(&self) -> ObjectKey {
        self.question.objects.key(self.question.kind, self.question.object)
    }
}

#[async_trait]
impl Surroundings for Around<'_> {
    async fn snapshot(&mut self, keys: HashSet<ObjectKey>) -> Result<Snapshot, ReconcileError> {
        Ok(self.question.objects.snapshot(self.question.kind, keys, &mut Vec::new()).await?)
    }

    fn owner(&mut self, name: &str, _: bool) -> Result<Option<ObjectKey>, ReconcileError> {
        let (Question { kind, object, .. }, owners, key) = (self.question, &self.predictor.owners, self.key());
        Ok(match kind.definition.policy() {
            Some(rules) => {
                owners.declarations.rival(&key, &policy_key(rules, name), &Reach::of(rules.role, object.spec()))
            }
            None => owners.of(&Resource::new(kind, name)).filter(|owner| **owner != key).cloned(),
        })
    }

    /// Each object is planned against the cluster as it is.
    fn declare(&mut self, _: Option<(String, Digests)>) {}

    async fn others(&mut self, policy: &str) -> Result<Others, ReconcileError> {
        let declarations = self.predictor.owners.declarations.clone();
        Ok(Others { declarations, policy: policy.to_owned(), besides: self.key() })
    }

    /// Without the cluster nothing can tell who made a resource, so the update is shown.
    async fn consent(&mut self) -> Result<Consent, ReconcileError> {
        let Question { kind, object, namespace, objects, is_fresh, .. } = self.question;
        let consent = self.predictor.policy.defaults.consent(kind, object, namespace)?;
        Ok(if is_fresh || (consent == Consent::Unstated && !objects.is_live()) { Consent::Adopt } else { consent })
    }

    /// Only the manager knows where it keeps that, and it changes no write but a later deletion.
    async fn was_abandoned(&mut self) -> Result<bool, ReconcileError> {
        Ok(false)
    }

    async fn is_crd_going(&mut self) -> Result<bool, ReconcileError> {
        Ok(false)
    }

    /// They are known only once all objects are planned.
    async fn holders(&mut self, _: &[Name]) -> Result<Vec<ObjectKey>, ReconcileError> {
        Ok(Vec::new())
    }
}
