//! What each object of the IAM kinds declares, and which of them may write to each policy.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::declaration::Reach;
use super::entry::{Digest, Digests};
use crate::k8s::{Object, ObjectKey};
use crate::lock;

/// What an object shows without its spec being resolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Standing {
    /// Its UID and its generation.
    pub version: (String, i64),
    pub footing: Footing,
    pub created: String,
    pub reach: Reach,
    /// The policy that its record ties it to.
    pub bound: Option<String>,
    /// The entries that its record says it may have added.
    pub held: Digests,
    pub is_deleting: bool,
}

/// Of two objects that hold one policy, the one with the better footing goes on, and else the older. So an edit that
/// reaches further does not push out an object that was there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Footing {
    Established,
    Edited,
    InConflict,
}

impl Footing {
    pub fn of(object: &Object) -> Self {
        let is_in_conflict = object.ready().is_some_and(|ready| ready.reason == "ManagementConflict");
        match () {
            () if is_in_conflict => Self::InConflict,
            () if object.is_observed() || object.is_deleting() => Self::Established,
            () => Self::Edited,
        }
    }
}

struct Known {
    standing: Standing,
    /// The policy that its spec names, and the entries that it declares there.
    declared: Option<(String, Digests)>,
    /// Whether it has been edited since that was worked out.
    is_stale: bool,
    /// The policy that a pass of its own may be about to write to, before its record says so.
    reserved: Option<String>,
}

impl Known {
    fn policies(&self) -> Vec<String> {
        let declared = self.declared.iter().map(|(policy, _)| policy);
        self.standing.bound.iter().chain(&self.reserved).chain(declared).cloned().collect()
    }

    fn holds(&self, policy: &str) -> bool {
        self.standing.bound.iter().chain(&self.reserved).any(|own| own == policy)
    }

    /// One whose spec has gone bad, or points elsewhere, keeps what it has.
    fn declares(&self, policy: &str, digest: &Digest) -> bool {
        let entries = match &self.declared {
            Some((own, declared)) if own == policy => Some(declared),
            _ => self.holds(policy).then_some(&self.standing.held),
        };
        !self.standing.is_deleting && entries.is_some_and(|entries| entries.contains(digest))
    }
}

#[derive(Default)]
struct State {
    objects: HashMap<ObjectKey, Known>,
    by_policy: HashMap<String, HashSet<ObjectKey>>,
    /// The objects to wake when another lets go of its policy.
    refused: HashMap<ObjectKey, HashSet<ObjectKey>>,
}

#[derive(Default)]
pub struct Declarations(Mutex<State>);

/// The objects besides one that declare entries of its policy.
#[derive(Clone)]
pub struct Others {
    pub declarations: Arc<Declarations>,
    pub policy: String,
    pub besides: ObjectKey,
}

impl Others {
    pub fn declarer(&self, digest: &Digest) -> Option<ObjectKey> {
        let state = lock(&self.declarations.0);
        let mut others = state.on(&self.policy).filter(|(key, _)| **key != self.besides);
        others.find(|(_, known)| known.declares(&self.policy, digest)).map(|(key, _)| key.clone())
    }
}

impl Declarations {
    /// Takes in an object as the cluster has it. With None, it has gone. Returns the objects to wake.
    pub fn observe(&self, key: &ObjectKey, standing: Option<Standing>) -> HashSet<ObjectKey> {
        lock(&self.0).change(key, |old| {
            let standing = standing?;
            let old = old.filter(|old| old.standing.version.0 == standing.version.0);
            let is_stale = old.as_ref().is_none_or(|old| old.is_stale || old.standing.version != standing.version);
            let (declared, reserved) = old.map(|old| (old.declared, old.reserved)).unwrap_or_default();
            Some(Known { standing, declared, is_stale, reserved })
        })
    }

    /// Takes in what the spec of this version resolves to. None if it does not.
    pub fn declare(&self, key: &ObjectKey, version: (&str, i64), declared: Option<(String, Digests)>) {
        lock(&self.0).change(key, |old| {
            let is_current = |old: &Known| (old.standing.version.0.as_str(), old.standing.version.1) == version;
            old.map(|old| if is_current(&old) { Known { declared, is_stale: false, ..old } } else { old })
        });
    }

    /// The objects whose specs have to be resolved before anything is revoked.
    pub fn stale(&self) -> Vec<ObjectKey> {
        let state = lock(&self.0);
        let unread = state.objects.iter().filter(|(_, known)| known.is_stale && !known.standing.is_deleting);
        unread.map(|(key, _)| key.clone()).collect()
    }

    /// The object that keeps this one from writing to `policy`.
    pub fn rival(&self, key: &ObjectKey, policy: &str, reach: &Reach) -> Option<ObjectKey> {
        lock(&self.0).rival(key, policy, reach)
    }

    /// The same. If there is none, no object can become a rival until [`Self::release`].
    pub fn reserve(&self, key: &ObjectKey, policy: &str, reach: &Reach) -> Option<ObjectKey> {
        let mut state = lock(&self.0);
        let rival = state.rival(key, policy, reach);
        match &rival {
            Some(rival) => drop(state.refused.entry(rival.clone()).or_default().insert(key.clone())),
            None => drop(state.change(key, |old| Some(Known { reserved: Some(policy.to_owned()), ..old? }))),
        }
        rival
    }

    /// Returns the objects to wake.
    pub fn release(&self, key: &ObjectKey) -> HashSet<ObjectKey> {
        lock(&self.0).change(key, |old| Some(Known { reserved: None, ..old? }))
    }
}

impl State {
    fn on(&self, policy: &str) -> impl Iterator<Item = (&ObjectKey, &Known)> + use<'_> {
        self.by_policy.get(policy).into_iter().flatten().filter_map(|key| self.objects.get_key_value(key))
    }

    fn rival(&self, key: &ObjectKey, policy: &str, reach: &Reach) -> Option<ObjectKey> {
        let rank = |key: &ObjectKey, known: &Known| {
            (known.standing.bound.is_none(), known.standing.footing, known.standing.created.clone(), key.to_string())
        };
        let own = self.objects.get(key).filter(|own| own.holds(policy)).map(|own| rank(key, own));
        let rivals = self
            .on(policy)
            .filter(|(other, it)| reach.overlaps(&it.standing.reach) && it.holds(policy) && *other != key);
        let (best, first) = rivals.map(|(other, known)| (rank(other, known), other)).min_by(|a, b| a.0.cmp(&b.0))?;
        own.is_none_or(|own| best < own).then(|| first.clone())
    }

    fn change(&mut self, key: &ObjectKey, change: impl FnOnce(Option<Known>) -> Option<Known>) -> HashSet<ObjectKey> {
        let old = self.objects.remove(key);
        let (reach, before) = old.as_ref().map(|old| (old.standing.reach.clone(), old.policies())).unzip();
        let new = change(old);
        let after = new.as_ref().map(Known::policies).unwrap_or_default();
        for policy in before.iter().flatten().filter(|policy| !after.contains(policy)) {
            self.by_policy.get_mut(policy).map(|keys| keys.remove(key));
            if self.by_policy.get(policy).is_some_and(HashSet::is_empty) {
                self.by_policy.remove(policy);
            }
        }
        let still_holds = new.as_ref().is_some_and(|new| {
            after.iter().any(|policy| new.holds(policy)) && reach.as_ref() == Some(&new.standing.reach)
        });
        for policy in after {
            self.by_policy.entry(policy).or_default().insert(key.clone());
        }
        self.objects.extend(new.map(|new| (key.clone(), new)));
        if still_holds { HashSet::new() } else { self.refused.remove(key).unwrap_or_default() }
    }
}
