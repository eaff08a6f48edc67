//! The settled objects that rely on a List to find drift, in groups that one List covers.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use krmgen_definition::{Input, find_method};
use krmgen_kind::ResourceName;

use super::queue::{Priority, Queue};
use crate::catalog::LoadedKind;
use crate::k8s::{ApiType, ObjectKey};
use crate::lock;

/// A List that hides a field seems to confirm a blank value for it. An object that asks for one gets a Get after so
/// many rounds, at random so that a group's Gets are spread.
const BLANK_ROUNDS: RangeInclusive<u32> = 2..=6;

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
pub struct ListCheck(AtomicBool);

impl ListCheck {
    /// Whether the object needs a Get of its own.
    pub fn has_ended(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn end(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[derive(Clone)]
pub struct Member {
    pub key: ObjectKey,
    pub id: Box<str>,
    pub check: Weak<ListCheck>,
    /// How many more rounds a List may vouch for it, if that is limited.
    rounds_left: Option<u32>,
}

impl Member {
    pub fn needs_get(&self) -> bool {
        self.rounds_left == Some(0)
    }
}

#[derive(Default)]
pub struct Group {
    members: Vec<Member>,
    /// How many rounds go without a List.
    pub rest: u32,
    pub small_pages: bool,
}

#[derive(Default)]
pub struct ListChecks {
    groups: Mutex<HashMap<Siblings, Group>>,
    pub rounds: Queue<Siblings>,
}

/// Whether a List shows all that a Get does. A hook may add to a Get, and a List's default view may leave fields out.
pub fn can_list(kind: &LoadedKind) -> bool {
    let methods = &kind.definition.methods;
    let Some(list) = methods.list.as_ref().filter(|_| kind.code.hooks().is_none() && !methods.lists_stubs) else {
        return false;
    };
    // It asks by a field of the resource, which siblings need not share.
    if list.request.values().any(|input| matches!(input, Input::Field(_))) {
        return false;
    }
    let has_view = find_method(&kind.pool, &list.name).is_none_or(|it| it.input().get_field_by_name("view").is_some());
    !has_view || list.request.contains_key("view")
}

impl ListChecks {
    /// `first_round` counts only if the object is the first of its siblings.
    pub fn join(
        &self,
        siblings: Siblings,
        (key, id): (&ObjectKey, &str),
        has_blanks: bool,
        first_round: Duration,
    ) -> Arc<ListCheck> {
        let check = Arc::default();
        let mut groups = lock(&self.groups);
        let group = groups.entry(siblings).or_insert_with_key(|siblings| {
            self.rounds.add_later(siblings, first_round, Priority::Resync);
            Group::default()
        });
        let rounds_left = has_blanks.then(|| fastrand::u32(BLANK_ROUNDS));
        group.members.push(Member { key: key.clone(), id: id.into(), check: Arc::downgrade(&check), rounds_left });
        check
    }

    pub fn with<T>(&self, siblings: &Siblings, change: impl FnOnce(&mut Group) -> T) -> Option<T> {
        lock(&self.groups).get_mut(siblings).map(change)
    }

    /// Begins a round. None, and the group is gone, if nothing relies on it any more.
    pub fn members(&self, siblings: &Siblings) -> Option<Vec<Member>> {
        let mut groups = lock(&self.groups);
        let members = &mut groups.get_mut(siblings)?.members;
        members.retain(|member| member.check.upgrade().is_some_and(|check| !check.has_ended()));
        if members.is_empty() {
            groups.remove(siblings);
            return None;
        }
        members
            .iter_mut()
            .filter_map(|member| member.rounds_left.as_mut())
            .for_each(|left| *left = left.saturating_sub(1));
        Some(members.clone())
    }
}
