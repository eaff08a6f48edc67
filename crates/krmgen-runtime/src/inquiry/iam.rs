//! What an inquiry finds out for an object of the IAM kinds, in place of a Get and its plan.

use krmgen_definition::{PolicyRole, PolicyRules};
use prost_reflect::DynamicMessage;
use serde_json::json;

use super::error::ReconcileError;
use super::reader::{Reads, Surroundings};
use crate::catalog::LoadedKind;
use crate::iam::{self, Change, Declaration, Digests, Entry, Policy, policy_key, target_of};
use crate::k8s::Object;
use crate::lifecycle::{Binding, Bound, Ledger, Resource};
use crate::plan::{Blocked, Desired, Past, Plan, Reason, differ_in_project_spelling, plan_policy};

/// What comes of reading the policy.
#[derive(Default)]
pub struct Finding {
    /// None if the target does not exist.
    pub resource: Option<Resource>,
    /// What status shows of the policy.
    pub shown: Option<DynamicMessage>,
    /// None for an object that is being deleted.
    pub plan: Option<Result<Plan, Blocked>>,
    pub changes: Vec<Change>,
    /// The entries that those remove.
    pub revoked: Vec<Entry>,
    pub events: Vec<(Reason, String)>,
}

/// The entries that an object may have added. Without a record, status may tell what another controller applied.
pub fn held(object: &Object, recorded: &Digests) -> Digests {
    if !recorded.is_empty() {
        return recorded.clone();
    }
    Declaration::bindings(&object.status()["lastAppliedBindings"]).iter().map(Entry::digest).collect()
}

/// The policy that a spec names, and the entries that it declares there.
pub fn declared(kind: &LoadedKind, desired: &Desired) -> Option<(String, Digests)> {
    let (rules, name) = (kind.definition.policy()?, desired.location.name.as_ref()?);
    Some((policy_key(rules, name.as_str()), Declaration::of(rules.role, &desired.spec).digests()))
}

pub struct Reading<'r, 'a> {
    pub reads: Reads<'a>,
    pub rules: &'a PolicyRules,
    pub ledger: &'r Ledger,
    pub name: &'r krmgen_kind::ResourceName,
}

impl Reading<'_, '_> {
    pub async fn for_plan(&self, is_managed: bool, around: &mut dyn Surroundings) -> Result<Finding, ReconcileError> {
        let (Some(desired), name) = (self.reads.desired, self.name.as_str()) else { return Ok(Finding::default()) };
        let Some(contents) = self.reads.policy(self.name).await? else {
            let target = target_of(self.rules, name).map_or(name.to_owned(), |(_, target)| target.to_string());
            let absent = Blocked::because(Reason::DependencyNotFound, format!("{target} does not exist"));
            return Ok(Finding { plan: Some(Err(absent)), ..Finding::default() });
        };
        let (policy, declaration) = (contents.policy(), Declaration::of(self.rules.role, &desired.spec));
        let (held, declared) = (held(self.reads.object, &self.ledger.contents.applied.grants), declaration.digests());
        let has_stray = matches!(self.ledger.binding, Binding::Bound(Bound { stray: Some(_), .. }));
        let others = if held.is_subset(&declared) { None } else { Some(around.others(&self.key()).await?) };
        let (mut plan, changes) =
            plan_policy(&declaration, policy, Past { held: &held, has_stray, others }, &desired.message);
        plan.warnings.clone_from(&desired.warnings);
        plan.unsent.extend(desired.ignored.iter().cloned());
        let misfit = changes.iter().flat_map(|change| &change.add).find(|it| !iam::can_hold(&contents.message, it));
        let plan = match (self.moved(desired), misfit) {
            (Some(moved), _) => Err(moved),
            (_, Some(entry)) => Err(Blocked::new(format!("this service's policies cannot hold {entry}"))),
            _ => Ok(plan),
        };
        // Where nothing is taken from anyone, it is as if the object had made it.
        let has_our_marker = !policy.entries.values().any(|entry| declaration.reach.owns(entry));
        Ok(Finding {
            resource: Some(Resource { has_our_marker, ..Resource::default() }),
            shown: self.shown(policy, &if is_managed { &held | &declared } else { held }),
            plan: Some(plan),
            revoked: changes.iter().flat_map(|change| change.revokes(policy)).cloned().collect(),
            changes,
            events: Vec::new(),
        })
    }

    pub async fn for_deletion(&self, around: &mut dyn Surroundings) -> Result<Finding, ReconcileError> {
        let mut remove = held(self.reads.object, &self.ledger.contents.applied.grants);
        let mut events = Vec::new();
        match self.reads.desired.filter(|desired| self.moved(desired).is_none()) {
            // Another object may have left a grant in place for an edit that this one had yet to record.
            Some(desired) => remove.extend(Declaration::of(self.rules.role, &desired.spec).digests()),
            None if !remove.is_empty() => {}
            None => {
                let why =
                    "Nothing is revoked, since the object has no record of its grants and its spec cannot be resolved";
                events.push((Reason::ResourceKept, why.to_owned()));
            }
        }
        let (contents, others) = (self.reads.policy(self.name).await?, around.others(&self.key()).await?);
        for (digest, entry) in
            contents.iter().flat_map(|it| remove.iter().filter_map(|d| it.policy().entries.get_key_value(d)))
        {
            let stays = |other| (Reason::Deleting, format!("{entry} stays, since {other} declares it too"));
            events.extend(others.declarer(digest).map(stays));
        }
        let change = Change { add: Vec::new(), remove, sparing: Some(others) };
        let revoked = contents.iter().flat_map(|it| change.revokes(it.policy())).cloned().collect();
        let resource = contents.map(|_| Resource::default());
        Ok(Finding { resource, changes: vec![change], revoked, events, ..Finding::default() })
    }

    fn key(&self) -> String {
        policy_key(self.rules, self.name.as_str())
    }

    fn moved(&self, desired: &Desired) -> Option<Blocked> {
        if Declaration::of(self.rules.role, &desired.spec).has_changed_service(&self.ledger.contents.applied.grants) {
            return Some(Blocked::at("spec.service", "cannot be changed; revert the change, or make a new object"));
        }
        let wanted = desired.location.name.as_ref()?.as_str();
        let is_same =
            policy_key(self.rules, wanted) == self.key() || differ_in_project_spelling(wanted, self.name.as_str());
        let message = format!(
            "the policy is {}, but spec.resourceRef now points at {wanted}; revert the change, or make a new object",
            self.name
        );
        (!is_same).then(|| Blocked::new(message))
    }

    fn shown(&self, policy: &Policy, own: &Digests) -> Option<DynamicMessage> {
        let fields = match self.rules.role {
            PolicyRole::Partial => {
                json!({"all_bindings": policy.bindings(|_| true), "last_applied_bindings": policy.bindings(|it| own.contains(it))})
            }
            _ => json!({}),
        };
        DynamicMessage::deserialize(self.reads.kind.message.clone(), fields).ok()
    }
}
