//! Looks for drift with one List for all the settled objects of a kind under a parent.
//!
//! It only ever wakes an object, whose own pass then starts with a Get. So a List that is stale, partial or denied
//! costs calls, and never causes a write.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use krmgen_kind::ResourceName;
use krmgen_kind::call::Code;
use prost_reflect::DynamicMessage;
use tokio::sync::Semaphore;

use super::list_checks::{Member, Siblings};
use super::memory::Memory;
use super::queue::Priority;
use super::report::Report;
use super::shared::Shared;
use super::status;
use super::surroundings::Neighbours;
use super::verdict::Outcome;
use super::writer::{Writer, holds};
use crate::catalog::LoadedKind;
use crate::cloud::transport::{Clients, Urgency};
use crate::cloud::{Cloud, Failure, Inputs, Reader};
use crate::inquiry::{Backend, Inquiry, ReconcileError, Turn, binding_of};
use crate::k8s::{Object, ObjectKey};
use crate::lifecycle::{Ending, Name};
use crate::plan::{Location, stated_id, stated_name};

const LISTS_AT_ONCE: usize = 4;
/// A List that takes longer no longer counts, so that services which hang keep no other from being checked.
const LONGEST_TURN: Duration = Duration::from_secs(2);
/// With fewer objects than this, a List saves too little.
const FEWEST: usize = 5;
/// Asked for first. A service that refuses it gets the usual size.
const LARGE_PAGE: u32 = 1000;
/// How many rounds go without a List after one that failed or did not pay.
const REST: u32 = 6;
/// More objects than this are woken over half a period, and not at once.
const CROWD: usize = 32;
/// How long a round is put off while its project has no room in the budget.
const WHILE_BUSY: Duration = Duration::from_secs(2);

pub async fn run(shared: &Arc<Shared>) {
    let turns = Arc::new(Semaphore::new(LISTS_AT_ONCE));
    while let Ok(turn) = Arc::clone(&turns).acquire_owned().await {
        let (shared, (siblings, _)) = (Arc::clone(shared), shared.list_checks.rounds.next().await);
        tokio::spawn(async move {
            let mut round = pin!(round(&shared, &siblings));
            let in_turn = tokio::time::timeout(LONGEST_TURN, &mut round).await;
            drop(turn);
            let next = if let Ok(next) = in_turn { next } else { round.await };
            shared.list_checks.rounds.finish(&siblings, next.map(|delay| (delay, Priority::Resync)));
        });
    }
}

/// Returns when the next is due.
async fn round(shared: &Shared, siblings: &Siblings) -> Option<Duration> {
    let (members, kind) = (shared.list_checks.members(siblings)?, shared.kind(&siblings.api)?);
    let (due, mut doubtful): (Vec<_>, Vec<_>) = members.into_iter().partition(Member::needs_get);
    let rest = shared.list_checks.with(siblings, |group| {
        let rest = group.rest;
        group.rest = rest.saturating_sub(1);
        rest
    })?;
    if rest == 0
        && doubtful.len() >= FEWEST
        && let Ok(clients) = shared.clients_for(&doubtful[0].key, &shared.terms_for(&doubtful[0].key))
    {
        let account = shared.settings.budget.account(&kind.definition.endpoint, siblings.parent.as_ref());
        let Ok(_ticket) = account.enter(Urgency::Routine, false) else { return Some(WHILE_BUSY) };
        let count = doubtful.len();
        let pages = Box::pin(confirm(shared, (&kind, &clients), siblings, &mut doubtful)).await;
        let (kind, parent) = (&siblings.api.kind, siblings.parent.as_ref().map(ResourceName::as_str));
        tracing::debug!(%kind, parent, count, doubtful = doubtful.len(), "drift pass finished");
        if let Err(failure) = &pages {
            tracing::info!(%kind, parent, "each resource is read by itself, since listing failed: {failure}");
        }
        if !pages.is_ok_and(|pages| pages < count - doubtful.len()) {
            shared.list_checks.with(siblings, |group| group.rest = REST);
        }
    }
    doubtful.extend(due);
    let spread = if doubtful.len() > CROWD { shared.settings.resync / 2 } else { Duration::ZERO };
    for Member { key, check, .. } in doubtful {
        if let Some(check) = check.upgrade() {
            check.end();
            shared.queue.add_later(&key, spread.mul_f64(fastrand::f64()), Priority::Resync);
        }
    }
    Some(shared.settings.resync)
}

/// Takes out of `doubtful` what the List shows to be as desired. Returns the number of pages that took.
async fn confirm(
    shared: &Shared,
    (kind, clients): (&LoadedKind, &Clients),
    siblings: &Siblings,
    doubtful: &mut Vec<Member>,
) -> Result<usize, Failure> {
    let sample = doubtful.iter().find_map(|member| shared.store.get(&member.key));
    let (Some(sample), Some(method)) = (sample, &kind.definition.methods.list) else { return Ok(0) };
    let cloud = Cloud::new(clients, kind, &sample, None);
    let location = Location { name: None, parent: siblings.parent.clone() };
    let mut unseen: HashMap<_, _> = doubtful.iter().map(|member| (member.id.clone(), member.key.clone())).collect();
    let mut large = shared.list_checks.with(siblings, |group| !group.small_pages).unwrap_or_default();
    let (mut confirmed, mut token, mut pages) = (HashSet::new(), None::<String>, 0);
    let listed = loop {
        let (page_token, page_size) = (token.as_deref(), large.then_some(LARGE_PAGE));
        let page = match cloud.page(method, Inputs { page_token, page_size, ..Inputs::at(&location) }).await {
            Err(failure) if large && pages == 0 && failure.error.code == Code::InvalidArgument => {
                large = false;
                shared.list_checks.with(siblings, |group| group.small_pages = true);
                continue;
            }
            Err(failure) => break Err(failure),
            Ok(page) => page,
        };
        for item in page.items {
            let name = stated_name(&kind.definition.identity, &item).unwrap_or_default();
            if let Some(key) = unseen.remove(stated_id(&kind.definition.identity, &name).as_str())
                && agrees(shared, kind, &key, item).await
            {
                confirmed.insert(key);
            }
            // New and edited objects must not wait for this.
            tokio::task::yield_now().await;
        }
        (token, pages) = (page.next, pages + 1);
        // Once the pages outnumber all that they could spare, Gets are cheaper.
        if token.is_none() || unseen.is_empty() || pages >= confirmed.len() + unseen.len() {
            break Ok(pages);
        }
    };
    doubtful.retain(|member| !confirmed.contains(&member.key));
    listed
}

async fn agrees(shared: &Shared, kind: &LoadedKind, key: &ObjectKey, listed: DynamicMessage) -> bool {
    let Some(object) = shared.store.get(key) else { return false };
    let check = would_be_quiet(shared, (kind, key, &object), listed);
    matches!(AssertUnwindSafe(check).catch_unwind().await, Ok(Ok(true)))
}

/// Knows one resource, from a List.
struct Listed(Option<Name>, DynamicMessage);

#[async_trait]
impl Reader for Listed {
    async fn get(&self, name: &ResourceName) -> Result<Option<DynamicMessage>, Failure> {
        Ok((self.0.as_deref() == Some(name.as_str())).then(|| self.1.clone()))
    }
}

/// Whether a pass whose Get returned `listed` would write nothing, to the service or to the object.
async fn would_be_quiet(
    shared: &Shared,
    (kind, key, object): (&LoadedKind, &ObjectKey, &Object),
    listed: DynamicMessage,
) -> Result<bool, ReconcileError> {
    let namespace = match &key.namespace {
        Some(name) => shared.namespaces.get(name).await?,
        None => None,
    };
    let mode = shared.settings.defaults.mode(kind, object, namespace.as_deref(), shared.terms_for(key).paused_by)?;
    let listed = Listed(binding_of(kind, object).name().cloned(), listed);
    let tenant = &**shared.settings.tenants.of(key.namespace.as_deref());
    let mut inquiry = Inquiry::new(kind, object, (Backend::Given(&listed), tenant), None, shared.clock);
    let before = inquiry.ledger.record();
    let turn = inquiry.advance(&mut Neighbours { shared, kind, key, object, namespace, reservations: None }).await?;
    if !matches!(turn, Turn::Done(Ending::Synced { .. })) || inquiry.ledger.record() != before {
        return Ok(false);
    }
    let (schema, writer) =
        (shared.schemas.of(&shared.cluster, &key.api).await?, &mut Writer::new(shared, kind, key, object));
    let mut report =
        Report { inquiry: &mut inquiry, writer, memory: &mut Memory::default(), schema: &schema, mode: Some(&mode) };
    let mut status = status::render(kind, object, &report.findings(Ok(&Outcome::UpToDate), Vec::new()));
    schema.prune(&mut status);
    Ok(holds(object.status(), &status) && holds(&status, object.status()))
}
