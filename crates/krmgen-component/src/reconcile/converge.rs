//! Applies a component's resources in order, and assesses each.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use krmgen_kind::health::Health;
use serde_json::Value;

use super::cluster::Cluster;
use super::inventory::Inventory;
use super::inventory_store::{self, InventoryStore};
use super::owner::{Owner, is_being_deleted};
use super::task::{self, End, TaskRecord};
use super::{Findings, applied, condition};
use crate::assessment::Words;
use crate::member::Member;
use crate::{Assessment, Cause, Cells, Component, Error, Guard, Reason, WhenAbsent};

pub(super) struct Converge<'a> {
    pub cluster: &'a Cluster,
    pub owner: &'a Owner,
    pub component: &'a Component,
    /// Since when the component has been trying to converge, unless that is from now.
    pub since: Option<Timestamp>,
}

/// What a resource's turn came to.
enum Reached {
    Object(Value),
    Absence,
    GoneTask { end: End, stand_in: Option<Value> },
    Block(String),
}

impl Converge<'_> {
    pub async fn run(&self, store: &mut InventoryStore, findings: &mut Findings) -> Result<(), Error> {
        for member in &self.component.members {
            let reached = match self.reach(member, &findings.cells, &mut store.inventory).await {
                Err(cause @ Cause::EmptyCell { .. }) => Reached::Block(cause.to_string()),
                reached => reached.map_err(|cause| cause.at(&member.id))?,
            };
            // A task's end is stored before anything builds on it.
            store.save(self.cluster, self.owner).await?;
            let observed = match reached {
                Reached::Object(object) => self.observe(member, Some(&object), None, findings),
                Reached::Absence => self.observe(member, None, None, findings),
                Reached::GoneTask { end, stand_in } => self.observe(member, stand_in.as_ref(), Some(end), findings),
                Reached::Block(cause) => {
                    findings.add(Reason::Blocked, format!("{} is blocked: {cause}", member.id));
                    break;
                }
            };
            observed.map_err(|cause| cause.at(&member.id))?;
        }
        Ok(())
    }

    async fn reach(&self, member: &Member, cells: &Cells, inventory: &mut Inventory) -> Result<Reached, Cause> {
        for guard in &member.settings.guards {
            if let Guard::Blocked(cause) = guard(cells)? {
                return Ok(Reached::Block(cause));
            }
        }
        if let Some(when_absent) = member.settings.read_only {
            return Ok(match (self.cluster.get(&member.id).await?, when_absent) {
                (Some(object), _) => Reached::Object(object),
                (None, WhenAbsent::Block) => Reached::Block("it does not exist".to_owned()),
                (None, WhenAbsent::Continue) => Reached::Absence,
            });
        }
        let mut manifest = member.render(cells)?;
        inventory_store::remove_copies(self.owner, &mut manifest);
        let current = self.cluster.get(&member.id).await?;
        if task::is_task(member) {
            self.apply_task(member, manifest, current, inventory).await
        } else {
            self.apply(member, manifest, current).await
        }
    }

    async fn apply(&self, member: &Member, mut manifest: Value, current: Option<Value>) -> Result<Reached, Cause> {
        self.owner.claim(&member.id, &mut manifest);
        if let Some(current) = &current {
            // An apply would take back what made a suspension's deletion safe, while the finalizers still read it.
            if is_being_deleted(current) {
                return Ok(Reached::Block("it is being deleted, and is made again once it is gone".to_owned()));
            }
            self.owner.check_holds(current)?;
        }
        self.cluster.apply(&member.id, manifest, current).await.map(Reached::Object)
    }

    /// Applies a task, unless it has run this very manifest to an end and gone.
    async fn apply_task(
        &self,
        member: &Member,
        mut manifest: Value,
        current: Option<Value>,
        inventory: &mut Inventory,
    ) -> Result<Reached, Cause> {
        let digest = task::digest(&manifest);
        if let Some(current) = current.as_ref().filter(|current| self.owner.check_holds(current).is_ok()) {
            task::note(inventory, member, current)?;
        }
        let end = inventory.task(&member.id).filter(|task| task.digest == digest).and_then(|task| task.end.clone());
        match (end, current.as_ref().filter(|current| !is_being_deleted(current))) {
            (Some(end), None) => return Ok(gone_task(member, end, manifest)),
            // With the UID, the apply cannot make it again if it has gone since it was read.
            (Some(_), Some(current)) => manifest["metadata"]["uid"] = current["metadata"]["uid"].clone(),
            (None, _) => {}
        }
        let reached = self.apply(member, manifest, current).await?;
        if let Reached::Object(object) = &reached {
            inventory.set_task(&member.id, TaskRecord { digest, end: End::of(member, object)? });
        }
        Ok(reached)
    }

    /// `end` gives the health of a task that is gone.
    fn observe(
        &self,
        member: &Member,
        object: Option<&Value>,
        end: Option<End>,
        findings: &mut Findings,
    ) -> Result<(), Cause> {
        if let Some(object) = object {
            member.handlers.fill(object, &mut findings.cells)?;
        }
        if member.settings.auxiliary {
            return Ok(());
        }
        let (Assessment { mut health, message }, overdue) = match (end, object) {
            (Some(End { health, message, .. }), _) => (Assessment { health, message }, health),
            (None, Some(object)) => member.handlers.assess(object)?,
            (None, None) => absence(member),
        };
        let mut text = format!("{} is {health}", member.id);
        if overdue != health {
            let left = self.grace_left(object);
            if left.is_zero() {
                text = format!("{} is still {health} after its grace period", member.id);
                health = overdue;
            } else {
                findings.deadline = Some(findings.deadline.map_or(left, |other| other.min(left)));
            }
        }
        findings.add(Reason::Health(health), if message.is_empty() { text } else { format!("{text}: {message}") });
        Ok(())
    }

    /// A resource's grace period starts anew when an apply changes it, so one that waited behind a guard has it whole.
    fn grace_left(&self, object: Option<&Value>) -> Duration {
        // The stored times are rounded down to the second.
        let grace = self.component.grace.saturating_add(Duration::from_secs(1));
        let Some(since) = self.since else { return grace };
        let entry = object.and_then(|object| applied::entry(object, &self.cluster.field_manager));
        let start = entry.and_then(|entry| condition::time(&entry["time"])).map_or(since, |changed| changed.max(since));
        grace.saturating_sub(Timestamp::now().duration_since(start).try_into().unwrap_or_default())
    }
}

fn gone_task(member: &Member, end: End, manifest: Value) -> Reached {
    let stand_in = end.stand_in(manifest);
    // To go on would take an optional cell's value away from those that read it.
    if stand_in.is_none() && !member.settings.fills.is_empty() {
        let cause = "it has ended and gone, and nothing was kept for its cells; change its manifest to run it again";
        return Reached::Block(cause.to_owned());
    }
    Reached::GoneTask { end, stand_in }
}

fn absence(member: &Member) -> (Assessment<Health>, Health) {
    let health = Words::of(member.settings.category).pending;
    (Assessment { health, message: "it does not exist".to_owned() }, health.overdue())
}
