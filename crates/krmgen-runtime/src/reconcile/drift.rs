//! Looks for drift with one List for all the settled objects of a kind under a parent.
//!
//! It only ever wakes an object, whose own pass then starts with a Get. So a List that is stale, partial or denied
//! costs calls, and never causes a write.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use krmgen_kind::ResourceName;
use krmgen_kind::call::Code;
use prost_reflect::DynamicMessage;
use tokio::sync::Semaphore;

use super::Controller;
use super::memory::Memory;
use super::pass::{Halt, Pass};
use super::queue::{Priority, Queue};
use crate::catalog::LoadedKind;
use crate::cloud::transport::Urgency;
use crate::cloud::{Cloud, Failure, Inputs, Reader, observe};
use crate::hooks::find_method;
use crate::lock;
use crate::plan::{Action, ApiType, Location, Mode, ObjectKey, stated_id, stated_name};

const LISTS_AT_ONCE: usize = 4;
/// With fewer objects than this, a List saves too little.
const FEWEST: usize = 5;
/// Asked for first. A service that refuses it gets the usual size.
const LARGE_PAGE: u32 = 1000;
/// How many rounds go without a List after one that failed or did not pay.
const REST: u32 = 6;
/// More objects than this are woken over half a period, and not at once.
const CROWD: usize = 32;

/// What one List covers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Siblings {
    pub api: Arc<ApiType>,
    pub parent: Option<ResourceName>,
    /// The namespace, if it calls as a tenant of its own.
    pub tenant: Option<String>,
}

/// Held by a settled object for as long as it relies on the List.
#[derive(Default)]
pub struct Cover(AtomicBool);

impl Cover {
    /// Whether a List has failed to confirm the object.
    pub fn is_lifted(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone)]
struct Member {
    key: ObjectKey,
    id: Box<str>,
    cover: Weak<Cover>,
}

#[derive(Default)]
struct Group {
    members: Vec<Member>,
    rest: u32,
    small_pages: bool,
}

#[derive(Default)]
pub struct DriftWatch {
    groups: Mutex<HashMap<Siblings, Group>>,
    rounds: Queue<Siblings>,
}

/// Whether a List shows all that a Get does. A hook may add to a Get, and a List's default view may leave fields out.
pub fn can_list(kind: &LoadedKind) -> bool {
    let Some(list) = kind.definition.methods.list.as_ref().filter(|_| kind.code.hooks().is_none()) else {
        return false;
    };
    let has_view = find_method(&kind.pool, &list.name).is_none_or(|it| it.input().get_field_by_name("view").is_some());
    !has_view || list.request.contains_key("view")
}

impl DriftWatch {
    /// `first_round` counts only if the object is the first of its siblings.
    pub fn cover(&self, siblings: Siblings, key: &ObjectKey, id: &str, first_round: Duration) -> Arc<Cover> {
        let cover = Arc::default();
        let mut groups = lock(&self.groups);
        let group = groups.entry(siblings).or_insert_with_key(|siblings| {
            self.rounds.add_later(siblings, first_round, Priority::Resync);
            Group::default()
        });
        group.members.push(Member { key: key.clone(), id: id.into(), cover: Arc::downgrade(&cover) });
        cover
    }

    fn with<T>(&self, siblings: &Siblings, change: impl FnOnce(&mut Group) -> T) -> Option<T> {
        lock(&self.groups).get_mut(siblings).map(change)
    }

    /// None, and the group is gone, if nothing relies on it any more.
    fn members(&self, siblings: &Siblings) -> Option<Vec<Member>> {
        let mut groups = lock(&self.groups);
        let members = &mut groups.get_mut(siblings)?.members;
        members.retain(|member| member.cover.upgrade().is_some_and(|cover| !cover.is_lifted()));
        if members.is_empty() {
            groups.remove(siblings);
            return None;
        }
        Some(members.clone())
    }
}

impl Controller {
    pub(super) async fn watch_drift(self: &Arc<Self>) {
        let turns = Arc::new(Semaphore::new(LISTS_AT_ONCE));
        while let Ok(turn) = Arc::clone(&turns).acquire_owned().await {
            let (controller, (siblings, _)) = (Arc::clone(self), self.drift.rounds.next().await);
            tokio::spawn(async move {
                let next = controller.round(&siblings).await;
                controller.drift.rounds.finish(&siblings, next.map(|delay| (delay, Priority::Resync)));
                drop(turn);
            });
        }
    }

    /// Returns when the next is due.
    async fn round(self: &Arc<Self>, siblings: &Siblings) -> Option<Duration> {
        let (mut doubtful, kind) = (self.drift.members(siblings)?, self.kind(&siblings.api)?);
        let rest = self.drift.with(siblings, |group| {
            let rest = group.rest;
            group.rest = rest.saturating_sub(1);
            rest
        })?;
        if rest == 0 && doubtful.len() >= FEWEST {
            let clients = self.clients.of(doubtful[0].key.namespace.as_deref());
            if let Err(wait) = clients.admit(&kind.definition.endpoint, siblings.parent.as_ref(), Urgency::Routine) {
                return Some(wait);
            }
            let count = doubtful.len();
            let pages = self.confirm(&kind, siblings, &mut doubtful).await;
            let (kind, parent) = (&siblings.api.kind, siblings.parent.as_ref().map(ResourceName::as_str));
            tracing::debug!(%kind, parent, count, doubtful = doubtful.len(), "drift pass finished");
            if let Err(failure) = &pages {
                tracing::info!(%kind, parent, "each resource is read by itself, since listing failed: {failure}");
            }
            if !pages.is_ok_and(|pages| pages < count - doubtful.len()) {
                self.drift.with(siblings, |group| group.rest = REST);
            }
        }
        let spread = if doubtful.len() > CROWD { self.settings.resync / 2 } else { Duration::ZERO };
        for Member { key, cover, .. } in doubtful {
            if let Some(cover) = cover.upgrade() {
                cover.0.store(true, Ordering::Relaxed);
                self.queue.add_later(&key, spread.mul_f64(fastrand::f64()), Priority::Resync);
            }
        }
        Some(self.settings.resync)
    }

    /// Takes out of `doubtful` what the List shows to be as desired. Returns the number of pages that took.
    async fn confirm(
        self: &Arc<Self>,
        kind: &LoadedKind,
        siblings: &Siblings,
        doubtful: &mut Vec<Member>,
    ) -> Result<usize, Failure> {
        let sample = doubtful.iter().find_map(|member| self.store.get(&member.key));
        let (Some(sample), Some(method)) = (sample, &kind.definition.methods.list) else { return Ok(0) };
        let cloud = Cloud::new(self.clients.of(sample.namespace()), kind, &sample, None);
        let location = Location { name: None, parent: siblings.parent.clone() };
        let mut unseen: HashMap<_, _> = doubtful.iter().map(|member| (member.id.clone(), member.key.clone())).collect();
        let mut large = self.drift.with(siblings, |group| !group.small_pages).unwrap_or_default();
        let (mut confirmed, mut token, mut pages) = (std::collections::HashSet::new(), None::<String>, 0);
        let listed = loop {
            let (page_token, page_size) = (token.as_deref(), large.then_some(LARGE_PAGE));
            let page = match cloud.page(method, Inputs { page_token, page_size, ..Inputs::at(&location) }).await {
                Err(failure) if large && pages == 0 && failure.error.code == Code::InvalidArgument => {
                    large = false;
                    self.drift.with(siblings, |group| group.small_pages = true);
                    continue;
                }
                Err(failure) => break Err(failure),
                Ok(page) => page,
            };
            for item in page.items {
                let name = stated_name(&kind.definition.identity, &item).unwrap_or_default();
                if let Some(key) = unseen.remove(stated_id(&kind.definition.identity, &name).as_str())
                    && self.agrees(kind, &key, item).await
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

    async fn agrees(self: &Arc<Self>, kind: &LoadedKind, key: &ObjectKey, listed: DynamicMessage) -> bool {
        let Some(object) = self.store.get(key) else { return false };
        let mut memory = Memory::default();
        let rehearsal = Pass::new(self, key, kind, &object, &mut memory, Priority::Resync).would_be_quiet(listed);
        matches!(AssertUnwindSafe(rehearsal).catch_unwind().await, Ok(Ok(true)))
    }
}

struct Listed<'a>(&'a ResourceName, DynamicMessage);

#[async_trait]
impl Reader for Listed<'_> {
    async fn get(&self, name: &ResourceName) -> Result<Option<DynamicMessage>, Failure> {
        Ok((name == self.0).then(|| self.1.clone()))
    }
}

impl Pass<'_> {
    /// Whether a pass whose Get returned `listed` would write nothing, to the service or to the object.
    async fn would_be_quiet(mut self, listed: DynamicMessage) -> Result<bool, Halt> {
        self.load_record()?;
        self.read_context().await?;
        (self.mode, self.is_rehearsal) = (Some(Mode::Manage), true);
        let Some(name) = self.known_name()? else { return Ok(false) };
        let desired = self.desire().await?;
        let observed = observe(self.kind, &desired, Some(&name), &Listed(&name, listed)).await?;
        let plan = self.plan(&desired, &observed)?;
        self.saw(&observed);
        Ok(matches!(plan.action, Action::Nothing) && plan.applied == self.record.applied && self.shows_up_to_date())
    }
}
