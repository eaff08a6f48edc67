//! The write that an inquiry has come to, as a plan that a person can approve.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::run::Inquiry;
use crate::lifecycle::{Intention, Proposal, Write, digest};
use crate::plan::{Action, Annotations, Difference, canonical_goal, canonical_resource};

/// The one part of a plan that deletes.
const WHOLE: &str = "";

/// Nothing here depends on the object's UID or generation, so `plan` can tell it before the object is applied.
pub fn proposal(inquiry: &Inquiry<'_>, write: &Write) -> Proposal {
    let (kind, object, intention) = (inquiry.kind, inquiry.object, Intention::of(write));
    let desired = inquiry.desired.as_ref().filter(|_| intention != Intention::Delete);
    let subject = desired.map_or_else(|| json!([inquiry.ledger.binding.name(), inquiry.is_forced()]), canonical_goal);
    let annotations = Annotations::of(kind, object).of_calls();
    let goal = json!([kind.definition.kind, object.namespace(), object.name(), annotations, subject]);

    // Of a policy, only the entries that change count: other objects write the rest all the time.
    let actual = inquiry.observed.actual.as_ref().filter(|_| kind.definition.policy().is_none());
    let resource = actual.map(|actual| digest(&canonical_resource(kind, actual, desired).to_string()));
    let parts = match intention {
        Intention::Create | Intention::Undelete => BTreeMap::new(),
        Intention::Update => by_field(differences(inquiry)),
        Intention::Replace | Intention::Delete => {
            let revoked = inquiry.revoked.iter().map(|entry| (entry.digest(), Some(String::new())));
            revoked.chain(resource.iter().map(|it| (WHOLE.to_owned(), Some(it.clone())))).collect()
        }
    };
    Proposal { intention, goal: digest(&goal.to_string()), parts, resource: resource.unwrap_or_default() }
}

/// What an update changes, or what calls for a replacement.
pub fn differences<'i>(inquiry: &'i Inquiry<'_>) -> &'i [Difference] {
    match inquiry.plan.as_ref().map(|plan| &plan.action) {
        Some(Action::Update(update)) => &update.differences,
        _ => inquiry.blocked_plan().map_or(&[], |blocked| &blocked.immutable),
    }
}

fn by_field(differences: &[Difference]) -> BTreeMap<String, Option<String>> {
    let mut fields = BTreeMap::<_, Vec<_>>::new();
    for difference in differences {
        fields.entry(difference.field.clone()).or_default().push(json!(difference));
    }
    fields.into_iter().map(|(field, all)| (field, Some(digest(&Value::from(all).to_string())))).collect()
}
