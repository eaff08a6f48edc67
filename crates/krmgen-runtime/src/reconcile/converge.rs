//! The loop of a pass: ask the lifecycle, send its write, and feed the outcome back.

use std::time::Instant;

use krmgen_definition::journal::Event;
use krmgen_kind::hooks::ErrorClass;

use super::admission;
use super::gate::{self, Clearance};
use super::issued::Keeper;
use super::report::Report;
use super::request::{Announcement, Request};
use super::status::Change;
use super::surroundings::Neighbours;
use super::verdict::{self, Outcome};
use crate::cloud::{Failure, Progress};
use crate::inquiry::{ReconcileError, Remote, Turn};
use crate::lifecycle::{Approval, Binding, Creating, Ending, Room, Stage, Wait, Write};
use crate::plan::{Blocked, Mode, Reason};
use crate::telemetry::metrics;
use crate::worker::off_turn;

/// How often one pass reads again after a conflict.
const CONFLICTS: u32 = 3;
/// Far more writes than an update takes, even one field at a time.
const WRITES: u32 = 200;

pub struct Convergence<'p, 'a> {
    /// The object, and the means to write to it.
    pub report: Report<'p, 'a>,
    pub around: &'p mut Neighbours<'a>,
    pub remote: Remote<'a>,
    /// Whether a write would repair drift.
    pub is_routine: bool,
}

impl<'a> Convergence<'_, 'a> {
    /// Sends writes until the lifecycle is done, or says what it waits for.
    pub async fn run(&mut self, mode: Mode) -> Result<Result<Ending, Outcome>, ReconcileError> {
        let (mut conflicts, mut retries) = (0, 0);
        if let Some(keeper) = self.keeper() {
            Box::pin(keeper.recover(self.report.inquiry)).await?;
        }
        for _ in 0..WRITES {
            let turn = Box::pin(self.report.inquiry.advance(self.around)).await;
            self.store_issued().await;
            match turn? {
                Turn::Write(write) => {
                    match gate::clear(self.report.inquiry, &write, mode, self.around.shared.brake.as_ref()) {
                        Clearance::NotNeeded => Box::pin(self.send(&write, None)).await?,
                        Clearance::Granted(approval) => Box::pin(self.send(&write, Some(approval))).await?,
                        Clearance::Withheld(pending) => return Ok(Err(Outcome::Unapproved(pending))),
                    }
                }
                Turn::Wait(wait) => return Ok(Err(Outcome::Waiting(wait))),
                Turn::Done(ending) => return Ok(Ok(ending)),
                Turn::Failed(failure) => {
                    self.wait_out(failure, &mut conflicts, &mut retries).await?;
                    self.report.inquiry.start_over();
                }
            }
        }
        Err(Blocked::new("the resource keeps changing").into())
    }

    fn keeper(&self) -> Option<Keeper<'a>> {
        Keeper::of(&self.around.shared.cluster, self.around.key, self.report.inquiry)
    }

    /// A failure holds up nothing else. The write is tried again, and reported, once the resource is in order.
    async fn store_issued(&mut self) {
        if let Some(keeper) = self.keeper()
            && let Err(error) = Box::pin(keeper.store(self.report.inquiry)).await
        {
            tracing::warn!("{}", error.message);
        }
    }

    /// Passes if a write's failure may be over within the pass. It may have landed, so the resource is read again.
    async fn wait_out(
        &mut self,
        failure: Failure,
        conflicts: &mut u32,
        retries: &mut u32,
    ) -> Result<(), ReconcileError> {
        let is_deleting = self.report.inquiry.object.is_deleting();
        if admission::throttled(&failure, self.report.memory, self.remote.clients).is_some() {
            return Err(failure.into());
        }
        // The next write that the service accepts has had its turn, so there is nothing to keep in view.
        if failure.is_wait() && !failure.in_operation {
            self.report.memory.refusal = None;
            return Err(failure.into());
        }
        if failure.class == ErrorClass::Conflict
            && failure.error.retry_after.is_none()
            && *conflicts < CONFLICTS
            && !is_deleting
        {
            *conflicts += 1;
            return Ok(());
        }
        let is_of_write_call = failure.write.is_some() && !failure.in_operation;
        if is_of_write_call && let Some(pause) = self.remote.clients.pause_after(&failure.error, *retries) {
            *retries += 1;
            off_turn(tokio::time::sleep(pause)).await;
            return Ok(());
        }
        let error = ReconcileError::Cloud(failure);
        self.report.memory.refusal = Some(verdict::failed(&error, is_deleting).into());
        Err(error)
    }

    async fn send(&mut self, write: &Write, approval: Option<Approval>) -> Result<(), ReconcileError> {
        if self.is_routine && self.report.memory.change.is_none() {
            metrics::drifted(&self.around.key.api.kind);
        }
        if let Some(keeper) = self.keeper().filter(|_| matches!(write, Write::Create(_))) {
            keeper.prepare(self.report.inquiry).await?;
        }
        let mut request = Request::begin(self.report.inquiry, write)?;
        let is_recorded = approval.is_some() || !matches!(write, Write::Delete(_));
        match approval {
            Some(approval) => self.report.inquiry.ledger.contents.approval = approval,
            None => self.report.inquiry.ledger.contents.approval.finish(),
        }
        if is_recorded {
            Box::pin(self.store_intent()).await?;
        }
        let answer = request.send(&self.report.inquiry.reads(), self.remote).await;
        self.report.memory.operation_since = Some(Instant::now());
        if let Some(announcement) =
            request.announcement.take().filter(|_| !matches!(answer, Err(_) | Ok(Progress::Failed(_))))
        {
            self.announce(announcement);
            self.report.inquiry.ledger.contents.approval.wrote(&request.changed);
        }
        let was_unnamed = self.report.inquiry.ledger.binding.is_name_unknown();
        self.report.inquiry.took(write.verb(), answer);
        self.store_issued().await;
        // Only this reply has the id, so it is stored before anything else can go wrong.
        if let Binding::Creating(Creating { stage: Stage::Succeeded { made }, .. }) =
            &self.report.inquiry.ledger.binding
            && (was_unnamed || made.is_some())
        {
            Box::pin(self.report.writer.save(&mut self.report.inquiry.ledger, Room::default(), true)).await?;
        }
        Ok(())
    }

    /// A create that only its reply can name is told of in status too, which `kubectl replace` does not drop.
    async fn store_intent(&mut self) -> Result<(), ReconcileError> {
        let committed = self.report.writer.commit(&mut self.report.inquiry.ledger).await;
        let may_be_stored =
            !committed.as_ref().is_err_and(|error| error.is_outdated() || matches!(error, ReconcileError::Record(_)));
        let stored = match committed {
            Ok(()) if self.report.inquiry.ledger.binding.must_be_announced() => {
                let found = self.report.findings(Ok(&Outcome::Waiting(Wait::Operation)), Vec::new());
                self.report.write_status(found).await
            }
            committed => committed,
        };
        if stored.is_err() {
            self.report.inquiry.call_off();
            // The object may now tell of a write that was never sent.
            if may_be_stored {
                self.report.inquiry.ledger.note_news();
            }
        }
        stored
    }

    fn announce(&mut self, Announcement { what, action, mut fields }: Announcement) {
        self.report.inquiry.events.push((Reason::Updating, format!("Update in progress: {what}")));
        if let Some(journal) = &self.around.shared.settings.journal {
            journal.record(self.around.key, Event::Wrote);
        }
        let earlier = self.report.memory.change.take();
        let action = earlier.as_ref().map_or(action, |earlier| earlier.action);
        fields.extend(earlier.into_iter().flat_map(|earlier| earlier.fields));
        self.report.memory.change = Some(Box::new(Change { action, fields, time: (self.around.shared.clock)().wall }));
        self.report.memory.polls = 0;
    }
}
