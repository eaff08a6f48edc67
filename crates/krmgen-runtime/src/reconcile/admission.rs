//! Whether a pass may call its service now, and what it makes of being told that it was too quick.

use std::sync::Arc;
use std::time::Duration;

use super::lines::Waiting;
use super::memory::Memory;
use super::schedule::Schedule;
use crate::cloud::transport::{Account, Clients, LONGEST_HINT, Throttled, Ticket, Urgency};
use crate::cloud::{Failure, Freshness};
use crate::inquiry::{Inquiry, ReconcileError, Remote};

/// How many refusals in a row are taken for throttling, if they do not say what has run out.
const UNEXPLAINED: u32 = 3;

/// Puts the object in line unless its project has room. `ticket` may be one that it has waited for.
pub fn enter(
    schedule: &Schedule<'_>,
    (inquiry, remote): (&mut Inquiry<'_>, Remote<'_>),
    is_edited: bool,
    ticket: Option<Ticket>,
) -> Result<Ticket, ReconcileError> {
    let shares_calls = inquiry.kind.definition.part.is_some();
    if shares_calls {
        let due = schedule.shared_resync(inquiry).filter(|_| !is_edited);
        inquiry.freshness = due.map_or_else(Freshness::from_now, |since| Freshness { since: Some(since) });
    }
    let account = account_of(schedule, inquiry, remote);
    if let Some(ticket) = ticket.filter(|ticket| ticket.is_for(&account)) {
        return Ok(ticket);
    }
    let is_urgent = is_edited || !inquiry.object.is_observed() || inquiry.ledger.binding.operation().is_some();
    let urgency = if is_urgent { Urgency::Change } else { Urgency::Routine };
    account.enter(urgency, shares_calls).map_err(|_| {
        let waiting = Waiting { key: schedule.key.clone(), priority: schedule.priority, shares_calls };
        schedule.shared.lines.join(&account, urgency, waiting);
        ReconcileError::Deferred(None)
    })
}

fn account_of(schedule: &Schedule<'_>, inquiry: &Inquiry<'_>, remote: Remote<'_>) -> Arc<Account> {
    let (definition, budget, known) = (&inquiry.kind.definition, &schedule.shared.settings.budget, inquiry.scope());
    let scope = known.as_ref().or_else(|| inquiry.desired.as_ref()?.location.scope());
    let of_document =
        definition.part.as_ref().and(scope).and_then(|it| inquiry.reads().part(remote).account(budget, it));
    of_document.unwrap_or_else(|| budget.account(&definition.endpoint, scope))
}

/// The least time to wait, if the failure is one that a slower pace will mend, and so none of the object's.
pub fn throttled(failure: &Failure, memory: &Memory, clients: &Clients) -> Option<Duration> {
    let hint = failure.error.retry_after.unwrap_or_default();
    let will_pass = match Throttled::of(&failure.error)? {
        Throttled::Surely => true,
        Throttled::Perhaps => clients.retries() && memory.throttled < UNEXPLAINED,
    };
    (will_pass && !failure.in_operation && hint <= LONGEST_HINT).then_some(hint)
}
