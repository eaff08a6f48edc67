//! Brings a resource to what its object asks for: read, plan, write, and read again, until nothing is left.

use krmgen_kind::ResourceName;
use krmgen_kind::hooks::ErrorClass;

use super::pass::{Halt, Outcome, Pass};
use super::recover::Recovery;
use super::status::{Change, now};
use crate::cloud::{Failure, Progress, observe};
use crate::plan::{
    Action, Applied, Blocked, Desired, History, Observed, Operation, OperationVerb, Plan, Reason, Record, Secrets,
    plan, revision,
};
use crate::policy::conflict;

/// How often one pass reads again after a conflict.
const CONFLICTS: u32 = 3;
/// Far more writes than an update takes, even one field at a time.
const ROUNDS: u32 = 200;

/// What follows a write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    /// It succeeded.
    ReadBack,
    /// It did not, or is not known to have, and the next plan may be another.
    Replan,
    Wait,
}

impl Pass<'_> {
    pub async fn apply(&mut self) -> Result<Outcome, Halt> {
        let desired = self.desire().await;
        if !self.is_due(desired.as_ref().ok()) {
            return Ok(Outcome::NotDue);
        }
        if desired.is_ok() || self.record.operation.is_some() {
            self.take_turn(desired.as_ref().ok().and_then(|desired| desired.location.scope()))?;
        }
        // An operation is followed to its end even if the spec has gone bad: it may hold the resource's name.
        let followed = self.follow_operation(desired.as_ref().ok()).await;
        let (desired, mut then) = (desired?, followed?);
        let (mut conflicts, mut retries) = (0, 0);
        for _ in 0..ROUNDS {
            if then == Then::Wait {
                return Ok(Outcome::Waiting);
            }
            then = match self.round(&desired, then == Then::ReadBack).await {
                Ok(None) => return self.publish_outputs(&desired).await.map(|()| Outcome::UpToDate),
                Ok(Some(then)) => then,
                Err(Halt::Cloud(failure))
                    if failure.class == ErrorClass::Conflict
                        && failure.error.retry_after.is_none()
                        && conflicts < CONFLICTS =>
                {
                    conflicts += 1;
                    Then::Replan
                }
                Err(halt) => halt.wait_out(&mut retries).await.map(|()| Then::Replan)?,
            };
        }
        Err(Blocked::new("the resource keeps changing").into())
    }

    /// Reads, plans and makes at most one write. None when there is nothing to write.
    async fn round(&mut self, desired: &Desired, just_written: bool) -> Result<Option<Then>, Halt> {
        if self.is_name_lost()?
            && desired.location.name.is_none()
            && self.recover(Some(desired)).await? == Recovery::Wait
        {
            return Ok(Some(Then::Wait));
        }
        let (known, earlier) = match self.known_name()? {
            None => (None, self.find_earlier(desired).await?),
            // Having observed a resource gives no right to it.
            seen if self.record.only_observed(self.latest()) => (None, seen),
            known => (known, None),
        };
        let tied = known.as_ref().or(earlier.as_ref());
        if let Some(name) = tied.or(desired.location.name.as_ref()) {
            self.claim(name).map_err(|owner| conflict(name.as_str(), &owner))?;
        }
        let observed = observe(self.kind, desired, tied, &self.cloud(Some(desired))).await?;
        self.allow_adoption(known.as_ref(), &observed).await?;
        // Asked first, since holding the resource ends the record of its create.
        let just_created = self.history().just_created;
        match (&known, &observed.actual) {
            (Some(name), Some(_)) => self.hold(name, &observed),
            (_, None) if self.misnamed().is_some() => {
                self.check_misnamed(desired)?;
                return Ok(Some(Then::Replan));
            }
            (Some(_), None) if self.may_yet_appear(just_written) => return Ok(Some(Then::Wait)),
            (Some(name), None)
                if self.record.is_tentative(self.kind, self.object)
                    && !desired.location.admits(name, &observed.links) =>
            {
                if self.may_be_in_flight() {
                    return Ok(Some(Then::Wait));
                }
                // Nothing was ever created, so the spec is free to name another resource.
                self.record = Record::default();
                return Ok(Some(Then::Replan));
            }
            _ => {}
        }

        let sent = self.memory.accepted();
        let history = History { just_written, just_created, sent: &sent, ..self.history() };
        let Plan { action, applied, target, kept, warnings } = plan(self.kind, desired, &observed, &history)?;
        self.warnings = warnings;
        self.memory.still_differs(if let Action::Update(update) = &action { Some(update) } else { None });
        if let (Some(name), Action::Nothing | Action::Update(_)) = (&observed.name, &action) {
            if observed.actual.is_some() {
                self.hold(name, &observed);
            }
            self.events.extend(kept.into_iter().map(|sentence| (Reason::NotApplied, sentence)));
            let proves = observed.actual.as_ref().filter(|_| !applied.unreadable.is_empty());
            self.record.revision = proves.and_then(|actual| revision(self.kind, actual));
            (self.record.applied, self.record.inherited) = (applied.clone(), None);
        }
        if !matches!(action, Action::Nothing) {
            self.count_drift();
        }
        Ok(Some(match action {
            Action::Nothing => return Ok(None),
            Action::Create(body) => self.create(desired, &observed, &body, applied, target).await?,
            Action::Undelete => self.undelete(desired, &observed).await?,
            Action::Update(update) => self.update(desired, &observed, &update, &target).await?,
        }))
    }

    /// The plan for a read that follows no write.
    pub fn plan(&self, desired: &Desired, observed: &Observed) -> Result<Plan, Blocked> {
        plan(self.kind, desired, observed, &self.history())
    }

    fn history(&self) -> History<'_> {
        let history = History::new(self.kind, self.object, &self.record, self.stored.is_some());
        History { postpone_resets: self.memory.postpone_resets, ..history }
    }

    /// The resource exists and is this object's, created or adopted.
    fn hold(&mut self, name: &ResourceName, observed: &Observed) {
        (self.record.name, self.record.creating) = (Some(name.to_string()), None);
        self.memory.created_at = None;
        self.saw(observed);
    }

    /// Takes in how far a write has come. `applied` is what its success makes true.
    pub fn advance(&mut self, verb: OperationVerb, progress: Progress, applied: Applied) -> Result<Then, Halt> {
        self.irreplaceable = true;
        self.record.operation = None;
        if !matches!(progress, Progress::Pending(_)) {
            self.memory.secrets = Secrets::default();
        }
        match (progress, verb) {
            (Progress::Pending(name), _) => {
                self.record.operation = Some(Operation { name, verb, applied });
                Ok(Then::Wait)
            }
            (Progress::Done(stated), _) => {
                self.record.applied = applied;
                self.memory.polls = 0;
                match verb {
                    OperationVerb::Create => self.created(stated.as_deref()),
                    OperationVerb::Update => self.memory.update_ended(true),
                    OperationVerb::Undelete | OperationVerb::Delete => {}
                }
                Ok(Then::ReadBack)
            }
            (Progress::Expired, _) => {
                self.memory.update_ended(false);
                self.create_expired();
                Ok(Then::Replan)
            }
            (Progress::Failed(failure), OperationVerb::Create) => Err(self.create_operation_failed(failure)),
            (Progress::Failed(failure), OperationVerb::Update) => self.update_failed(failure),
            (Progress::Failed(Failure { class: ErrorClass::Absent, .. }), OperationVerb::Delete) => Ok(Then::ReadBack),
            (Progress::Failed(failure), _) => Err(failure.into()),
        }
    }

    /// Tells what a write that the service has accepted changes. `fields` are spec paths.
    pub fn announce(&mut self, progress: &Progress, what: &str, action: &'static str, mut fields: Vec<String>) {
        if matches!(progress, Progress::Failed(_)) {
            return;
        }
        self.events.push((Reason::Updating, format!("Update in progress: {what}")));
        let earlier = self.memory.change.take();
        let action = earlier.as_ref().map_or(action, |earlier| earlier.action);
        fields.extend(earlier.into_iter().flat_map(|earlier| earlier.fields));
        self.memory.change = Some(Box::new(Change { action, fields, time: now() }));
    }
}
