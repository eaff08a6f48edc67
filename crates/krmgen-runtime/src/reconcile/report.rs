//! The end of a pass: the record, one status write if anything changed, and the events that go with that.

use super::memory::Memory;
use super::status::{self, Findings, Verdict};
use super::verdict::{self, Circumstances, Outcome};
use super::writer::Writer;
use super::{findings, issued};
use crate::inquiry::{Inquiry, ReconcileError, STATUS_RECORD};
use crate::k8s::{Object, Schema};
use crate::lifecycle::{Origin, Room};
use crate::plan::{ADOPTED_CONDITION, APPLIED_CONDITION, Difference, MANAGED_CONDITION, Reason};
use crate::policy::ModeSetting;

pub struct Report<'p, 'a> {
    pub inquiry: &'p mut Inquiry<'a>,
    pub writer: &'p mut Writer<'a>,
    pub memory: &'p mut Memory,
    /// Of the status, in the CRD that is installed.
    pub schema: &'p Schema,
    pub mode: Option<&'p ModeSetting>,
}

impl Report<'_, '_> {
    /// What the status should say of a pass that ends so.
    pub fn findings(&mut self, result: Result<&Outcome, &ReconcileError>, drift: Vec<Difference>) -> Findings {
        let has_panicked = matches!(result, Err(ReconcileError::Panicked));
        let mode = self.mode.map(|setting| setting.mode);
        let reading = if has_panicked { None } else { findings::reading(self.inquiry, mode) };
        let at = Circumstances {
            kind: self.inquiry.kind,
            binding: &self.inquiry.ledger.binding,
            is_deleting: self.inquiry.object.is_deleting(),
            checkup: reading.as_ref().and_then(|reading| reading.checkup.as_ref()),
            refusal: self.memory.refusal.as_deref(),
        };
        let verdict = verdict::verdict(result, at);
        let pending = if let Ok(Outcome::Unapproved(pending)) = result { Some(pending.clone()) } else { None };
        Findings { reading, drift, pending, ..self.bare(verdict) }
    }

    pub fn bare(&mut self, verdict: Verdict) -> Findings {
        let change = self.memory.change.as_deref().cloned();
        let issued = issued::for_status(self.inquiry, self.writer.latest());
        Findings { change, issued, ..findings::bare(self.inquiry, verdict, self.mode.cloned()) }
    }

    /// The record goes first, since one that is older than the status counts as stale.
    pub async fn conclude(
        &mut self,
        mut found: Findings,
        is_edited: bool,
        has_failed: bool,
    ) -> Result<(), ReconcileError> {
        let shows_name = status::external_ref(self.writer.latest(), &found).is_some();
        let room =
            Room { for_record: self.schema.has(STATUS_RECORD), for_name: shows_name && self.schema.has("externalRef") };
        let is_managed = self.mode.is_some_and(|setting| setting.mode.manages());
        let saved = match self.writer.save(&mut self.inquiry.ledger, room, is_managed).await {
            Err(full @ ReconcileError::Record(_)) => {
                found.verdict = verdict::failed(&full, self.inquiry.object.is_deleting());
                Err(full)
            }
            saved => Ok(saved?),
        };
        let events = self.events(self.writer.latest(), &found, is_edited, has_failed);
        self.write_status(found).await?;
        self.inquiry.events.extend(events);
        saved.inspect(|()| self.inquiry.ledger.wrote_status())
    }

    /// If the API server has no room for the resource's fields, or does not take them, the rest still goes.
    pub async fn write_status(&mut self, mut found: Findings) -> Result<(), ReconcileError> {
        loop {
            let mut status = status::render(self.inquiry.kind, self.writer.latest(), &found);
            self.schema.prune(&mut status);
            let written = self.writer.apply_status(status, &self.inquiry.ledger, &mut self.memory.status).await;
            match (written, &mut found.reading) {
                (Err(error), Some(reading)) if error.is_too_much() && reading.fields.is_ok() => {
                    tracing::warn!("{error}");
                    reading.fields =
                        Err("The API server refuses the resource's fields; the manager's log says why".into());
                }
                (written, _) => break written?,
            }
        }
        self.memory.change = None;
        Ok(())
    }

    pub async fn pause(&mut self, setting: &ModeSetting) -> Result<(), ReconcileError> {
        if self.inquiry.ledger.is_unsaved() {
            self.writer.save(&mut self.inquiry.ledger, Room::default(), false).await?;
        }
        let is_news = !Reason::Paused.is_of(self.writer.latest().condition(MANAGED_CONDITION));
        let mut status = status::render_paused(self.writer.latest(), setting, (self.inquiry.clock)().wall);
        self.schema.prune(&mut status);
        self.writer.apply_status(status, &self.inquiry.ledger, &mut self.memory.status).await?;
        self.inquiry.events.extend(is_news.then(|| (Reason::Paused, setting.message.clone())));
        Ok(())
    }

    /// What is new since `previous`, so that a quiet pass stays quiet.
    fn events(&self, previous: &Object, found: &Findings, is_edited: bool, has_failed: bool) -> Vec<(Reason, String)> {
        let mut events = Vec::new();
        let was_adopted = Reason::Adopted.is_of(previous.condition(ADOPTED_CONDITION));
        if let Some(name) =
            found.binding.name().filter(|_| found.binding.origin() == Some(Origin::Adopted) && !was_adopted)
        {
            events.push((Reason::Adopted, format!("Adopted {name}, which existed already")));
        }
        let (told, unsent) =
            (previous.condition(APPLIED_CONDITION).map_or("", |it| it.message), found.unsent.iter().flatten());
        if found.unsent.as_ref().is_some_and(|unsent| status::shortened(unsent.join("; ")) != told) {
            events
                .extend(unsent.filter(|sentence| !told.contains(*sentence)).map(|it| (Reason::NotApplied, it.clone())));
        }
        let is_new = is_edited || previous.observed_generation() != Some(found.generation);
        let warnings = self.inquiry.plan.iter().flat_map(|plan| &plan.warnings).filter(|_| is_new);
        events.extend(warnings.map(|warning| (Reason::NotApplied, warning.clone())));

        let Verdict { reason, message, .. } = &found.verdict;
        let has_acted = self.inquiry.events.iter().any(|(reason, _)| *reason == Reason::Updating);
        // The event of a write says more than the condition that follows from it, unless the write has come to nothing.
        let is_told = match reason {
            Reason::Updating if has_acted && !has_failed => false,
            Reason::UpToDate if has_acted => true,
            _ => !found.verdict.is_shown_by(previous),
        };
        events.extend(is_told.then(|| (*reason, message.clone())));
        events
    }
}
