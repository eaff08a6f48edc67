//! Decides what an object of the IAM kinds changes in its policy.

use prost_reflect::DynamicMessage;
use serde_json::Value;

use super::{Action, Applied, Cause, Difference, Plan, Update};
use crate::iam::{Change, Declaration, Digests, Entry, Others, Policy, Reach};

/// The one path of its updates, by which one that does not take effect is backed off.
const POLICY_MASK: &str = "policy";

/// What is known of the object's past, and of the other objects.
pub struct Past<'a> {
    /// The entries that it may have added.
    pub held: &'a Digests,
    /// Whether a write of its own may still land, and add one of those.
    pub has_stray: bool,
    /// None if nothing that it holds is to go.
    pub others: Option<Others>,
}

/// The plan, and the changes that carry it out. `body` stands in for that of an update.
pub fn plan_policy(
    declaration: &Declaration,
    policy: &Policy,
    past: Past<'_>,
    body: &DynamicMessage,
) -> (Plan, Vec<Change>) {
    let add: Vec<_> = declaration.missing(policy, past.held).cloned().collect();
    let (mut remove, mut news) = (Vec::new(), Vec::new());
    for (digest, entry) in declaration.surplus(policy, past.held) {
        match past.others.as_ref().filter(|_| !declaration.reach.owns(entry)).and_then(|it| it.declarer(digest)) {
            Some(other) => news.push(format!("{entry} stays, since {other} declares it too")),
            None => remove.push((digest, entry)),
        }
    }
    let removals = remove.iter().map(|(_, entry)| difference(entry, false));
    let mut differences: Vec<_> = removals.chain(add.iter().map(|entry| difference(entry, true))).collect();
    differences.sort_by_cached_key(|it| (it.path.clone(), it.desired.to_string(), it.actual.to_string()));

    let with = |grants| Applied { grants, ..Applied::default() };
    let mut both = with(&declaration.digests() | past.held);
    let target = if past.has_stray { both.clone() } else { with(declaration.digests()) };
    // A deleted member's entry stands for one that is held. Were it held before the write, a refusal would end the matter.
    for digest in add.iter().map(Entry::digest).filter(|digest| policy.entries.contains_key(digest)) {
        both.grants.remove(&digest);
    }
    let body = body.clone();
    let (action, applied) = if differences.is_empty() {
        (Action::Nothing, target.clone())
    } else {
        (Action::Update(Update { differences, body, extra_mask_field: None, postponed: Vec::new() }), both)
    };
    let unsent = of_deleted_members(declaration, policy).collect();
    let plan = Plan { action, applied, target, unsent, news, warnings: Vec::new() };

    let remove = remove.into_iter().map(|(digest, _)| digest.clone()).collect();
    let sparing = past.others.filter(|_| declaration.reach == Reach::SomeGrants);
    let revoking = Change { add: Vec::new(), remove, sparing };
    // Among several grants, one that the service refuses holds up neither the others nor a revocation.
    let changes = if declaration.reach == Reach::SomeGrants && declaration.entries.len() > 1 {
        add.into_iter().map(|entry| Change { add: vec![entry], ..Change::default() }).chain([revoking]).collect()
    } else {
        vec![Change { add, ..revoking }]
    };
    (plan, changes)
}

fn of_deleted_members<'a>(declaration: &'a Declaration, policy: &'a Policy) -> impl Iterator<Item = String> {
    let is_dead = |digest| policy.entries.get(digest).is_some_and(Entry::is_of_deleted_member);
    let dead =
        declaration.entries.iter().filter(move |(digest, entry)| is_dead(*digest) && !entry.is_of_deleted_member());
    dead.map(|(_, entry)| {
        format!("{entry} has no effect, since that member was deleted; for a new one of that name, revoke it and grant it again")
    })
}

fn difference(entry: &Entry, is_added: bool) -> Difference {
    let (field, path) = match entry {
        Entry::Grant { .. } => ("bindings", "policy.bindings"),
        Entry::Audit { .. } => ("audit_configs", "policy.auditConfigs"),
    };
    let shown = Value::from(entry.to_string());
    let (actual, desired) = if is_added { (Value::Null, shown) } else { (shown, Value::Null) };
    let (path, field, mask) = (path.to_owned(), field.to_owned(), vec![POLICY_MASK.to_owned()]);
    Difference { path, actual, desired, cause: Cause::Differs, field, mask }
}
