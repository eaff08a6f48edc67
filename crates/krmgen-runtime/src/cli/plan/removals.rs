//! What the base has and the input lacks, and how that bears on the rest of the plan.

use std::collections::HashMap;

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::Value;

use super::change::{Access, Verdict};
use super::entry::{Entry, Subject};
use super::objects::Objects;
use super::prediction::{Past, Question};
use super::ties::Ties;
use super::unknown::has_unknown;
use super::waves::{CONCURRENCY, Outcome, Waves, ask};
use crate::cli::error::Error;
use crate::inquiry::{in_use, some_of};
use crate::k8s::{ObjectKey, slim};
use crate::lifecycle::Contents;

/// Plans the deletion of each entry of the base. `waves` has the base's objects, and `now` the input's.
pub async fn plan<'m>(
    waves: &Waves<'_>,
    now: &Objects<'_>,
    mut removed: Vec<Entry<'m>>,
) -> Result<Vec<Entry<'m>>, Error> {
    let subjects = removed.iter().filter_map(|entry| entry.subject.as_ref());
    let planned = stream::iter(subjects).map(|subject| one(waves, now, subject)).buffered(CONCURRENCY);
    let outcomes: Vec<_> = planned.try_collect().await?;
    for (entry, outcome) in removed.iter_mut().filter(|entry| entry.subject.is_some()).zip(outcomes) {
        entry.change = outcome.change;
        outcome.blocked.into_iter().for_each(|blocked| entry.block(blocked));
    }
    // They go before what they depend on.
    removed.reverse();
    Ok(removed)
}

async fn one(waves: &Waves<'_>, now: &Objects<'_>, subject: &Subject) -> Result<Outcome, Error> {
    let Subject { kind, key, .. } = subject;
    // The policy that counts is the one that the namespace has by then.
    let namespace = match key.namespace.as_deref().map(ObjectKey::namespace) {
        Some(key) if now.manifest(&key).is_some() => now.find(&key).await?,
        Some(key) => waves.objects.find(&key).await?,
        None => None,
    };
    let question = Question { is_removed: true, ..waves.question(subject, namespace.as_ref()) };
    if now.is_live() {
        let live = now.live(key).await?.map(slim);
        return ask(waves.predictor, Question { object: live.as_ref().unwrap_or(&subject.object), ..question }).await;
    }
    if question.past.is_some_and(|past| !has_unknown(&past.name)) {
        return ask(waves.predictor, question).await;
    }
    // Its policy does not depend on its name, which only the cluster could tell.
    let name = waves.objects.unknowns.name_of(key, &kind.definition.identity, None).unwrap_or_default();
    let past = Past { name, contents: Contents::default(), exists: false };
    let mut outcome = ask(waves.predictor, Question { past: Some(&past), is_fresh: true, ..question }).await?;
    outcome.change.resource_name = None;
    Ok(outcome)
}

/// Tells which deletions wait for an object that stays, and blocks the replacements that would. `live` has the
/// cluster's objects.
pub fn find_holders<'m>(entries: &mut [Entry<'m>], removed: &mut [Entry<'m>], live: &HashMap<ObjectKey, Ties>) {
    let ties_of = |entry: &Entry<'_>| {
        let Subject { kind, key, object, .. } = entry.subject.as_ref()?;
        Some((key.clone(), Ties::of(kind, object, entry.change.resource_name.as_deref())))
    };
    if entries.iter().chain(&*removed).all(|entry| !entry.change.destroys) {
        return;
    }
    let mut staying = live.clone();
    staying.extend(entries.iter().filter_map(ties_of));
    for subject in removed.iter().filter_map(|entry| entry.subject.as_ref()) {
        staying.remove(&subject.key);
    }
    for entry in entries.iter_mut().chain(removed).filter(|entry| entry.change.destroys) {
        let Some((key, own)) = ties_of(entry) else { continue };
        let holders = staying.iter().filter(|(other, ties)| **other != key && ties.holds(&key, &own));
        let mut holders: Vec<_> = holders.map(|(other, _)| other.to_string()).collect();
        holders.sort();
        match entry.change.action {
            _ if holders.is_empty() => {}
            Verdict::Replace => entry.change.block(in_use(holders)),
            _ => entry
                .change
                .warnings
                .push(format!("it is in use by {}; unless forced, the deletion waits", some_of(holders))),
        }
    }
}

/// Pairs each object that goes with a new one of its kind that has its resource, or else its spec.
pub fn find_renames(new: &mut [&mut Entry<'_>], removed: &mut [Entry<'_>]) {
    let without_id = |Subject { kind, object, .. }: &Subject| {
        let mut spec = object.spec().clone();
        spec.as_object_mut().zip(kind.definition.identity.id_field.as_ref()).map(|(spec, id)| spec.remove(id));
        spec
    };
    let specs: Vec<Option<Value>> = new.iter().map(|entry| entry.subject.as_ref().map(without_id)).collect();
    for old in removed {
        let (spec, is_part) = (
            old.subject.as_ref().map(without_id),
            old.subject.as_ref().is_some_and(|it| it.kind.definition.policy().is_some()),
        );
        let is_free =
            |index: &usize| new[*index].change.kind == old.change.kind && new[*index].change.renamed_from.is_none();
        let free = || (0..new.len()).filter(is_free);
        let name = old.change.resource_name.as_ref().filter(|_| !is_part);
        let by_resource = free().find(|index| name.is_some() && new[*index].change.resource_name.as_ref() == name);
        let by_spec =
            || free().find(|index| specs[*index] == spec && new[*index].change.namespace == old.change.namespace);
        if let Some(index) = by_resource.or_else(by_spec) {
            old.change.renamed_to = Some(new[index].change.name.clone());
            new[index].change.renamed_from = Some(old.change.name.clone());
        }
    }
}

/// A grant that one object gives up stays for as long as another declares it.
pub fn spare_grants<'m>(entries: &mut [Entry<'m>], removed: &mut [Entry<'m>]) {
    let declared: Vec<_> = entries.iter().flat_map(|entry| entry.found.declared.clone()).collect();
    for change in entries.iter_mut().chain(removed).map(|entry| &mut entry.change) {
        let stays = |lost: &Access| !lost.gains && declared.iter().any(|it| it.is_same_grant(lost));
        for grant in change.access.extract_if(.., |access| stays(access)) {
            change
                .warnings
                .push(format!("{} for {} stays, since another object declares it too", grant.role, grant.member));
        }
    }
}
