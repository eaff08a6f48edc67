//! Approval in the model. The gate goes by the shipped digests, and the witness only by what a person was shown.

use super::object::Published;
use super::setting::{Flaw, Setting};
use super::world::{Pass, World};
use crate::lifecycle::{Approval, Intention, Proposal, Write};

/// The one field that a resource has.
pub const FIELD: &str = "value";

pub enum Gate {
    /// With what to store, if the write needed approval.
    Open(Option<Approval>),
    Closed(Published),
}

fn is_gated(setting: &Setting, write: &Write) -> bool {
    setting.approves || matches!(write, Write::Replace(_))
}

/// As `reconcile/gate.rs` and `inquiry/proposal.rs` have it.
pub fn gate(setting: &Setting, pass: &Pass, write: &Write) -> Gate {
    if !is_gated(setting, write) {
        return Gate::Open(None);
    }
    let (intention, from, to) = (Intention::of(write), pass.found, pass.view.value);
    let state = from.filter(|_| setting.flaw != Some(Flaw::DigestsOnlyTheSpec)).map(|value| value.to_string());
    let part = state.clone().filter(|_| !matches!(intention, Intention::Create | Intention::Undelete));
    let proposal = Proposal {
        intention,
        goal: if intention == Intention::Delete { String::new() } else { to.to_string() },
        parts: part.into_iter().map(|part| (FIELD.to_owned(), Some(part))).collect(),
        resource: state.unwrap_or_default(),
    };
    let (last, binding) = (&pass.ledger.contents.approval, &pass.ledger.binding);
    let last = if setting.flaw == Some(Flaw::ForgetsApprovals) { &Approval::default() } else { last };
    match last.grant(&proposal, binding, pass.view.approved.as_ref().map(|it| it.digest.as_str())) {
        Some(approval) => Gate::Open(Some(approval)),
        None => Gate::Closed(Published { digest: last.digest_for(&proposal, binding), intention, from, to }),
    }
}

/// Notes whether a write that is being sent is one that the approved plan shows.
pub fn witness(setting: &Setting, world: &mut World, pass: &Pass, write: &Write) {
    use Intention::{Create, Delete, Replace, Update};
    if !is_gated(setting, write) {
        return;
    }
    let is_shown = pass.view.approved.as_ref().is_some_and(|plan| {
        let (is_same_spec, is_same_resource) = (plan.to == pass.view.value, plan.from == pass.found);
        let goes_on = world.used.as_ref() == Some(&plan.digest);
        let fits = match (plan.intention, Intention::of(write)) {
            (Create | Replace, Create) => is_same_spec,
            // Until it is Ready, an object goes on to the spec that was approved.
            (Create | Replace, Update) => is_same_spec && goes_on,
            (Update, Update) => is_same_spec && (is_same_resource || (goes_on && world.cloud.has_updated)),
            (Replace, Replace) => is_same_spec && (is_same_resource || pass.found.is_none()),
            (Delete, Delete) => is_same_resource || pass.found.is_none(),
            _ => false,
        };
        fits && world.spent.as_ref() != Some(&plan.digest)
    });
    world.wrote_unapproved |= !is_shown;
    world.used = pass.view.approved.as_ref().map(|plan| plan.digest.clone());
}
