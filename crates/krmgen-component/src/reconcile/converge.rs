//! Applies a component's resources in order, and assesses each.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use krmgen_kind::health::Health;
use serde_json::Value;

use super::cluster::Cluster;
use super::owner::{Owner, is_being_deleted};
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
    Block(String),
}

impl Converge<'_> {
    pub async fn run(&self, findings: &mut Findings) -> Result<(), Error> {
        for member in &self.component.members {
            let reached = match self.reach(member, &findings.cells).await {
                Err(cause @ Cause::EmptyCell { .. }) => Reached::Block(cause.to_string()),
                reached => reached.map_err(|cause| cause.at(&member.id))?,
            };
            let object = match reached {
                Reached::Object(object) => Some(object),
                Reached::Absence => None,
                Reached::Block(cause) => {
                    findings.add(Reason::Blocked, format!("{} is blocked: {cause}", member.id));
                    break;
                }
            };
            self.observe(member, object.as_ref(), findings).map_err(|cause| cause.at(&member.id))?;
        }
        Ok(())
    }

    async fn reach(&self, member: &Member, cells: &Cells) -> Result<Reached, Cause> {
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
        self.owner.claim(&member.id, &mut manifest);
        let current = self.cluster.get(&member.id).await?;
        if let Some(current) = &current {
            // An apply would take back what made a suspension's deletion safe, while the finalizers still read it.
            if is_being_deleted(current) {
                return Ok(Reached::Block("it is being deleted, and is made again once it is gone".to_owned()));
            }
            self.owner.check_holds(current)?;
        }
        self.cluster.apply(&member.id, manifest, current).await.map(Reached::Object)
    }

    fn observe(&self, member: &Member, object: Option<&Value>, findings: &mut Findings) -> Result<(), Cause> {
        if let Some(object) = object {
            member.handlers.fill(object, &mut findings.cells)?;
        }
        if member.settings.auxiliary {
            return Ok(());
        }
        let (Assessment { mut health, message }, overdue) = match object {
            Some(object) => member.handlers.assess(object)?,
            None => absence(member),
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

fn absence(member: &Member) -> (Assessment<Health>, Health) {
    let health = Words::of(member.settings.category).pending;
    (Assessment { health, message: "it does not exist".to_owned() }, health.overdue())
}
