//! Gathers what an inquiry has found, for the status.

use krmgen_kind::hooks::Context;
use prost_reflect::DynamicMessage;

use super::status::{Findings, Reading, Verdict};
use crate::inquiry::{Inquiry, name_paths};
use crate::lifecycle::Binding;
use crate::plan::{Action, Cause, Checkup, Difference, Mode, Observed, status_fields};
use crate::policy::ModeSetting;

const LOST: &str = "the sync record was lost along with this edit, so any field that it removed keeps its value";

/// How an observed resource differs from its spec.
pub struct Drift {
    pub summary: String,
    pub differences: Vec<Difference>,
}

/// Without the resource, whose mapper may be what has failed.
pub fn bare(inquiry: &mut Inquiry<'_>, verdict: Verdict, mode: Option<ModeSetting>) -> Findings {
    let is_managed = mode.as_ref().is_some_and(|setting| setting.mode.manages());
    let lost = inquiry.ledger.is_edit_in_doubt().then(|| LOST.to_owned());
    let plan = inquiry.plan.as_ref().filter(|_| is_managed && matches!(inquiry.ledger.binding, Binding::Bound(_)));
    Findings {
        generation: inquiry.object.generation(),
        verdict,
        mode,
        binding: inquiry.ledger.binding.clone(),
        reading: None,
        drift: Vec::new(),
        change: None,
        issued: None,
        pending: None,
        is_approved: inquiry.ledger.contents.approval.is_under_way(),
        unsent: plan.map(|plan| plan.unsent.iter().cloned().chain(lost).collect()),
        record: inquiry.ledger.for_status().map(|record| record.encode()),
        now: (inquiry.clock)().wall,
    }
}

/// The resource as last read, if it is the object's or is observed.
pub fn own_resource<'i>(inquiry: &'i Inquiry<'_>, mode: Option<Mode>) -> Option<&'i DynamicMessage> {
    let Observed { name, actual, .. } = &inquiry.observed;
    let is_held = matches!(inquiry.ledger.binding, Binding::Bound(_) | Binding::Inherited(_))
        && inquiry.ledger.binding.name().map(String::as_str) == Some(name.as_ref()?.as_str());
    actual.as_ref().filter(|_| !inquiry.object.is_deleting() && (is_held || mode == Some(Mode::Observe)))
}

pub fn reading(inquiry: &Inquiry<'_>, mode: Option<Mode>) -> Option<Reading> {
    let (actual, name) = (own_resource(inquiry, mode)?, inquiry.observed.name.as_ref()?);
    let checkup = Checkup::of(inquiry.kind, Context::new(Some(name), inquiry.object.spec()), actual);
    Some(Reading { name: name.to_string(), fields: status_fields(inquiry.kind, actual), checkup })
}

/// For an object that only observes. `was_sent` says that it once managed the resource, and so sent what no read shows.
pub fn drift(inquiry: &Inquiry<'_>, was_sent: bool) -> Option<Drift> {
    let only = |summary: String| Some(Drift { summary, differences: Vec::new() });
    match inquiry.plan.as_ref().map(|plan| &plan.action) {
        None => only(inquiry.blocked_plan()?.message.clone()),
        Some(Action::Nothing) => None,
        Some(Action::Update(update)) if inquiry.observed.actual.is_some() => {
            let differences =
                update.differences.iter().filter(|difference| difference.cause != Cause::Unproven || was_sent);
            let differences: Vec<_> = differences.cloned().collect();
            let summary = format!("The resource differs in {}", name_paths(&differences));
            (!differences.is_empty()).then_some(Drift { summary, differences })
        }
        Some(_) => only(format!(
            "{} does not exist",
            inquiry.observed.name.as_ref().map_or("The resource", |name| name.as_str())
        )),
    }
}
