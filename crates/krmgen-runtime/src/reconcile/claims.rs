//! Who holds each resource, over all kinds and namespaces.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::queue::{Priority, Queue};
use crate::k8s::ObjectKey;
use crate::lock;
use crate::policy::{Claim, Resource};

#[derive(Default)]
struct State {
    stored: HashMap<Resource, Vec<Arc<Claim>>>,
    reserved: HashMap<Resource, ObjectKey>,
    /// The objects to wake when a resource is let go.
    refused: HashMap<Resource, HashSet<ObjectKey>>,
}

#[derive(Clone)]
pub struct Claims {
    state: Arc<Mutex<State>>,
    queue: Arc<Queue<ObjectKey>>,
}

/// Keeps a resource for an object whose record does not have the name yet.
pub struct Reservation {
    claims: Claims,
    resource: Resource,
}

impl Reservation {
    pub fn resource(&self) -> &Resource {
        &self.resource
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut state = lock(&self.claims.state);
        state.reserved.remove(&self.resource);
        self.claims.wake(&mut state, &self.resource);
    }
}

impl Claims {
    pub fn new(queue: Arc<Queue<ObjectKey>>) -> Self {
        Self { state: Arc::default(), queue }
    }

    /// Takes in a change to what one object holds.
    pub fn replace(&self, old: Option<&Arc<Claim>>, new: Option<&Arc<Claim>>) {
        if old == new {
            return;
        }
        let state = &mut *lock(&self.state);
        for (old, resource) in old.into_iter().flat_map(|old| old.resources.iter().map(move |it| (old, it))) {
            let mut claims = state.stored.remove(resource).unwrap_or_default();
            claims.retain(|claim| claim.holder != old.holder);
            if !claims.is_empty() {
                state.stored.insert(resource.clone(), claims);
            }
            self.wake(state, resource);
        }
        for (new, resource) in new.into_iter().flat_map(|new| new.resources.iter().map(move |it| (new, it))) {
            let claims = state.stored.entry(resource.clone()).or_insert_with(|| Vec::with_capacity(1));
            claims.push(Arc::clone(new));
            // Two shards can each give a resource to an object before they see the other's claim.
            if claims.len() > 1 {
                for claim in claims {
                    self.queue.add(&claim.holder, Priority::Retry);
                }
            }
        }
    }

    /// The owner of a resource, if that is not this object.
    pub fn other_owner(&self, key: &ObjectKey, resource: &Resource) -> Option<ObjectKey> {
        let state = lock(&self.state);
        let owner = Claim::owner(state.stored.get(resource).into_iter().flatten().map(AsRef::as_ref));
        owner.filter(|owner| *owner != key).cloned()
    }

    /// Makes sure that the resource is this object's, by a reservation in `held` if need be. Else gives its owner.
    pub fn take(&self, key: &ObjectKey, resource: Resource, held: &mut Vec<Reservation>) -> Result<(), ObjectKey> {
        let state = &mut *lock(&self.state);
        let stored = Claim::owner(state.stored.get(&resource).into_iter().flatten().map(AsRef::as_ref));
        match stored.or(state.reserved.get(&resource)).cloned() {
            Some(owner) if owner == *key => Ok(()),
            Some(owner) => {
                state.refused.entry(resource).or_default().insert(key.clone());
                Err(owner)
            }
            None => {
                state.reserved.insert(resource.clone(), key.clone());
                held.push(Reservation { claims: self.clone(), resource });
                Ok(())
            }
        }
    }

    fn wake(&self, state: &mut State, resource: &Resource) {
        state.refused.remove(resource).iter().flatten().for_each(|key| self.queue.add(key, Priority::Changed));
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;
    use crate::k8s::ApiType;
    use crate::plan::tests::fixture::{Case, NAME};

    #[test]
    fn a_reservation_keeps_out_an_object_of_another_kind_and_wakes_it_when_dropped() {
        let (queue, kind) = (Arc::new(Queue::default()), Case::new(serde_json::json!({})).kind);
        let (claims, resource) = (Claims::new(Arc::clone(&queue)), || Resource::new(&kind, NAME));
        let [first, second] = ["A", "B"].map(|kind| ObjectKey::new(&ApiType::new("g", "v1", kind, kind), None, "one"));
        let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
        assert_eq!(claims.take(&first, resource(), &mut firsts), Ok(()));
        assert_eq!(claims.take(&second, resource(), &mut seconds), Err(first));
        drop(firsts);
        assert_eq!(queue.next().now_or_never(), Some((second.clone(), Priority::Changed)));
        assert_eq!(claims.take(&second, resource(), &mut seconds), Ok(()));
    }
}
