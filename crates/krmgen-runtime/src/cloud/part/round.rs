//! One turn at a document: its leader reads it, and writes the edits of all that wait.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use krmgen_kind::ResourceName;
use krmgen_kind::call::{CallError, Code};
use krmgen_kind::hooks::{ErrorClass, Verb};

use super::documents::Document;
use super::edit::{self, Contents, Edit};
use crate::backoff::{backoff, between_polls};
use crate::catalog::LoadedKind;
use crate::cloud::{Cloud, Failure, Inputs, Progress, Reader, new_request_id};
use crate::plan::{Location, Secrets, is_tombstone};
use crate::worker::{aside, off_turn};

/// How often a write is made anew, on a fresh read, after another client's came first.
const CONFLICTS: u32 = 8;
const LONGEST_AFTER_CONFLICT: Duration = Duration::from_millis(500);
/// How long an edit waits for the operation of the write before it.
const PATIENCE: Duration = Duration::from_mins(1);
/// After a write, the next waits this long for each object that had a share in it, or until none has come for as long.
/// So a lone edit hardly waits, and a crowd gathers into few writes.
const PAUSE_PER_OBJECT: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// Enough to find a few bad edits among a thousand. A refusal of every edit would otherwise cost two writes for each.
const HALVINGS: u32 = 32;
/// How much shorter the pause between reads is.
const READS_PER_WRITE: u32 = 5;

/// None if the document does not exist.
pub type Read = Result<Option<Arc<Contents>>, Failure>;
pub type Answer = Result<Progress, Failure>;

/// What the passes that share a document know of it.
#[derive(Default)]
pub struct Shared {
    /// The last read under each set of credentials, and when it began.
    pub reads: HashMap<usize, (Instant, Read)>,
    /// How many have asked for a read since the last one.
    pub readers: usize,
    pub waiting: Vec<Arc<Waiting>>,
    next_read: Option<Instant>,
    next_write: Option<Instant>,
    /// The operation of the last write. Until it ends, reads show the document as it was before.
    running: Option<String>,
}

impl Document<Shared> {
    pub async fn gather_readers(&self) {
        self.gather(PAUSE_PER_OBJECT / READS_PER_WRITE, |shared| (shared.next_read, shared.readers)).await;
    }

    pub async fn gather_writers(&self) {
        self.gather(PAUSE_PER_OBJECT, |shared| (shared.next_write, shared.waiting.len())).await;
    }

    /// `crowd` gives the end of the pause, and how many wait.
    async fn gather(&self, lull: Duration, crowd: fn(&Shared) -> (Option<Instant>, usize)) {
        let mut counted = None;
        while let (Some(due), count) = self.with(|shared| crowd(shared))
            && let Some(left) = due.checked_duration_since(Instant::now())
            && counted.replace(count) != Some(count)
        {
            tokio::time::sleep(left.min(lull)).await;
        }
    }
}

/// The edits of one object.
pub struct Waiting {
    pub credentials: usize,
    pub edits: Vec<Edit>,
    pub secrets: Secrets,
    /// Whether it is written by itself, since it has failed before and only an operation's end would show that again.
    pub is_alone: bool,
    pub answer: OnceLock<Answer>,
}

pub struct Round<'a> {
    pub document: &'a Document<Shared>,
    pub kind: &'a LoadedKind,
    pub cloud: Cloud<'a>,
    pub credentials: usize,
    pub name: &'a ResourceName,
}

/// Each edit, with the index of its object.
type Group<'e> = Vec<(usize, &'e Edit)>;

impl Round<'_> {
    /// Any pass that asked before it began can use it.
    pub async fn read(&self) -> Read {
        let began = Instant::now();
        let found = self.cloud.get(self.name).await;
        let read =
            found.map(|found| found.filter(|it| !is_tombstone(self.kind, it)).map(|it| Contents::new(it).into()));
        self.document.publish(|shared| {
            shared.reads.insert(self.credentials, (began, read.clone()));
            let company = std::mem::take(&mut shared.readers).saturating_sub(1);
            shared.next_read = Some(Instant::now() + pause(company) / READS_PER_WRITE);
        });
        read
    }

    pub async fn write(&self, batch: &[Arc<Waiting>]) {
        let edits_of = |index: usize| batch[index].edits.iter().map(move |edit| (index, edit));
        let (alone, together): (Vec<_>, Vec<_>) = (0..batch.len()).partition(|index| batch[*index].is_alone);
        let mut groups: Vec<Group<'_>> = alone.into_iter().map(|index| edits_of(index).collect()).collect();
        groups.push(together.into_iter().flat_map(edits_of).collect());

        let mut answers: Vec<Answer> = batch.iter().map(|_| Ok(Progress::Done(None))).collect();
        let mut settle = |index: usize, answer: &Answer| {
            if gravity(answer) > gravity(&answers[index]) {
                answers[index].clone_from(answer);
            }
        };
        let mut halvings = 0;
        while let Some(mut group) = groups.pop() {
            let answer = self.attempt(&mut group, &mut settle).await;
            if let Err(failure) | Ok(Progress::Failed(failure)) = &answer
                && (failure.rejects_content() || failure.error.code == Code::NotFound)
                && !failure.error.unsent
                && group.len() > 1
            {
                // One edit must not sink the others. If the error does not say which, halving finds it.
                let text = failure.to_string();
                let blamed: Group<'_> = group.extract_if(.., |(_, edit)| edit.is_named_in(&text)).collect();
                if !blamed.is_empty() {
                    groups.push(std::mem::replace(&mut group, blamed));
                } else if halvings < HALVINGS {
                    halvings += 1;
                    groups.extend([group.split_off(group.len() / 2), std::mem::take(&mut group)]);
                }
            }
            for (index, _) in group {
                settle(index, &answer);
            }
        }
        for (waiting, answer) in batch.iter().zip(answers) {
            waiting.answer.get_or_init(|| answer);
        }
        self.document.with(|shared| shared.next_write = Some(Instant::now() + pause(batch.len())));
    }

    /// Edits that cannot be made are taken out of the group, and go to `refuse`.
    async fn attempt(&self, group: &mut Group<'_>, refuse: &mut impl FnMut(usize, &Answer)) -> Answer {
        let (mut conflicts, mut doubted) = (0, None::<(Arc<Contents>, Failure)>);
        while !group.is_empty() {
            self.await_operation().await?;
            let absent = || refusal(CallError::new(Code::NotFound, format!("{} does not exist", self.name)));
            let read = self.read().await.map_err(not_sent)?.ok_or_else(absent)?;
            if let Some((_, failure)) = doubted.take().filter(|(before, _)| before.message == read.message) {
                return Err(failure);
            }
            let (body, mask) = loop {
                match edit::apply(&read, &group.iter().map(|(_, edit)| *edit).collect::<Vec<_>>()) {
                    Ok(Some(write)) => break write,
                    Ok(None) => return Ok(Progress::Done(None)),
                    Err((misfit, error)) => refuse(group.remove(misfit).0, &Err(refusal(error))),
                }
            };
            let method = self.kind.definition.methods.update.as_ref().ok_or_else(|| Failure::unsent("no update"))?;
            let (location, id) = (Location::of(self.name.clone()), new_request_id());
            let (body, before, request_id) = (Some(&body), Some(&read.message), Some(id.as_str()));
            let inputs = Inputs { body, read: before, mask: &mask, request_id, ..Inputs::at(&location) };
            match self.cloud.write(Verb::Update, method, inputs).await {
                Err(failure) if conflicts < CONFLICTS && failure.class == ErrorClass::Conflict => {
                    let pause = backoff(1, LONGEST_AFTER_CONFLICT).mul_f64(fastrand::f64()) * conflicts;
                    off_turn(tokio::time::sleep(pause)).await;
                }
                // Some services say so of a stale token. A read that shows no change tells that it was none.
                Err(failure) if conflicts < CONFLICTS && failure.error.code == Code::FailedPrecondition => {
                    doubted = Some((read, failure));
                }
                Ok(Progress::Pending(operation)) => {
                    self.document.with(|shared| shared.running = Some(operation.clone()));
                    return Ok(Progress::Pending(operation));
                }
                // The name in the reply is the document's.
                Ok(Progress::Done(_)) => break,
                answer => return answer,
            }
            conflicts += 1;
        }
        Ok(Progress::Done(None))
    }

    /// Reads go on meanwhile, so that more edits can gather.
    pub async fn await_operation(&self) -> Result<(), Failure> {
        let Some(operation) = self.document.with(|shared| shared.running.clone()) else { return Ok(()) };
        let started = Instant::now();
        loop {
            match self.cloud.poll(Verb::Update, &operation, Some(self.name)).await {
                Ok(Progress::Pending(_)) if started.elapsed() < PATIENCE => {}
                Ok(Progress::Pending(_)) => {
                    let error = CallError::new(Code::Aborted, format!("{} is busy with {operation}", self.name));
                    return Err(Failure { class: ErrorClass::Refused, busy: true, ..refusal(error) });
                }
                Err(failure) if !failure.is_denial() => return Err(not_sent(failure)),
                _ => break,
            }
            if self.document.with(|shared| shared.readers > 0) {
                self.read().await.ok();
            }
            aside(tokio::time::sleep(between_polls(started.elapsed()))).await;
        }
        self.document.with(|shared| shared.running = None);
        Ok(())
    }
}

fn pause(objects: usize) -> Duration {
    PAUSE_PER_OBJECT.saturating_mul(objects.try_into().unwrap_or(u32::MAX)).min(LONGEST_PAUSE)
}

/// An object hears the worst of what became of its edits.
fn gravity(answer: &Answer) -> u8 {
    match answer {
        Ok(Progress::Done(_)) => 0,
        Ok(_) => 1,
        Err(failure) => 2 + u8::from(failure.is_uncertain()) + u8::from(failure.is_uncertain() && failure.may_go_on()),
    }
}

fn not_sent(mut failure: Failure) -> Failure {
    failure.error.unsent = true;
    failure
}

/// What the service would have said of an edit that does not fit the document.
fn refusal(error: CallError) -> Failure {
    let is_conflict = matches!(error.code, Code::AlreadyExists | Code::Aborted);
    let class = if is_conflict { ErrorClass::Conflict } else { ErrorClass::Refused };
    not_sent(Failure { class, error, write: None, in_operation: false, busy: false })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cloud::part::documents::Documents;

    #[tokio::test]
    async fn a_pause_lasts_only_while_others_keep_coming() {
        let (document, started) = (Documents::<Shared>::default().of(String::new()), Instant::now());
        document.with(|shared| shared.next_read = Some(started + Duration::from_hours(1)));
        let mut gathered = std::pin::pin!(document.gather_readers());
        assert!(futures::poll!(&mut gathered).is_pending());
        document.with(|shared| shared.readers += 1);
        tokio::time::timeout(Duration::from_mins(1), gathered).await.unwrap();
        assert!(started.elapsed() >= PAUSE_PER_OBJECT / READS_PER_WRITE * 2);
    }
}
