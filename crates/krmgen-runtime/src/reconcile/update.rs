//! Sends one call of a planned update, and deals with its refusal.

use std::hash::{DefaultHasher, Hash, Hasher};

use krmgen_kind::hooks::Verb;

use super::apply::Then;
use super::memory::Attempt;
use super::pass::{Halt, Pass};
use crate::cloud::{Failure, Inputs, Progress, new_request_id};
use crate::message::message_to_json;
use crate::plan::{
    Applied, Blocked, Cause, Desired, Difference, Location, Observed, OperationVerb, Reason, Record, Update,
};

/// The most paths that one message names.
const NAMED: usize = 20;

pub fn name_paths<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> String {
    let paths: Vec<_> = differences.into_iter().map(|difference| difference.path.as_str()).collect();
    match paths.split_at_checked(NAMED) {
        Some((named, rest)) if !rest.is_empty() => format!("{} and {} more", named.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}

impl Pass<'_> {
    pub async fn update(
        &mut self,
        desired: &Desired,
        observed: &Observed,
        update: &Update,
        target: &Applied,
    ) -> Result<Then, Halt> {
        let (definition, Some(name)) = (&self.kind.definition, &observed.name) else { return Ok(Then::Replan) };
        let Some(step) = update.next_step(definition, |masked| self.memory.may_send(masked)) else {
            return Err(Blocked::new(format!(
                "{} still differs after the service accepted an update; give the value as the service returns it, or \
                 list the field in the annotation {}",
                name_paths(&update.differences),
                self.kind.qualified("unmanaged")
            ))
            .into());
        };
        let applied = step.applied_meanwhile(&self.record.applied);
        self.commit(Record { name: Some(name.to_string()), applied, ..self.record.clone() }).await?;

        // A service answers a request id that it knows with the first reply, whatever the request holds now.
        let mut hasher = DefaultHasher::new();
        (&step.mask, message_to_json(&update.body)).hash(&mut hasher);
        let digest = hasher.finish();
        let retried = self.memory.attempt.take().filter(|attempt| attempt.digest == digest);
        let request_id = retried.map_or_else(new_request_id, |attempt| attempt.request_id);
        let (mask, differences) = (step.mask.clone(), step.differences.iter().copied().cloned().collect());
        self.memory.attempt = Some(Attempt { mask, differences, digest, request_id: request_id.clone() });
        self.memory.secrets.clone_from(&desired.secrets);
        self.memory.secrets.extend_from(self.kind, &update.body);

        let location = Location::of(name.clone());
        let (body, request_id) = (Some(&update.body), Some(request_id.as_str()));
        let inputs =
            Inputs { body, read: observed.actual.as_ref(), mask: &step.mask, request_id, ..Inputs::at(&location) };
        let progress = match self.cloud(Some(desired)).write(Verb::Update, step.method, inputs).await {
            Ok(progress) => progress,
            // The attempt is kept, so that the retry has the same request id.
            Err(failure) if failure.is_uncertain() => return Err(failure.into()),
            Err(failure) => Progress::Failed(failure),
        };
        let fields = step.differences.iter().map(|difference| difference.path.clone()).collect();
        self.announce(&progress, &name_paths(step.differences.iter().copied()), "update", fields);
        self.advance(OperationVerb::Update, progress, step.applied_after(definition, &self.record.applied, target))
    }

    /// A refused reset is reported and dropped, and blocks no other edit.
    pub fn update_failed(&mut self, failure: Failure) -> Result<Then, Halt> {
        let differences = self.memory.attempt.take().map(|attempt| attempt.differences).unwrap_or_default();
        let is_reset = |difference: &Difference| difference.cause == Cause::Removed;
        if !failure.rejects_content() || !differences.iter().any(is_reset) {
            return Err(failure.into());
        }
        if differences.iter().all(is_reset) {
            for reset in &differences {
                self.record.applied.forget(&reset.field);
            }
            let sentence = format!("{} was removed, and keeps its value: {failure}", name_paths(&differences));
            self.events.push((Reason::NotApplied, sentence));
        } else {
            self.memory.postpone_resets = true;
        }
        Ok(Then::Replan)
    }
}
