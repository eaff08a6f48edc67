//! All the changes of a plan, and what they come to.

use serde::Serialize;

use super::change::{Change, Verdict};
use crate::cli::error::FAILED;

#[derive(Serialize)]
pub struct Report {
    pub changes: Vec<Change>,
    /// What could not be checked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<&'static str>,
}

impl Report {
    fn count(&self, verdict: Verdict) -> usize {
        self.changes.iter().filter(|change| change.action == verdict).count()
    }

    pub fn summary(&self) -> String {
        let adopted = self.changes.iter().filter(|change| change.adopts).count();
        let rare = [Verdict::Replace, Verdict::Delete, Verdict::Abandon].map(|verdict| self.count(verdict));
        let rare = rare.into_iter().chain([adopted]).zip(["replace", "delete", "abandon", "adopt"]);
        let rare: Vec<_> =
            rare.filter(|(count, _)| *count > 0).map(|(count, verb)| format!("{count} to {verb}, ")).collect();
        let [create, update, none, blocked, skipped] =
            [Verdict::Create, Verdict::Update, Verdict::None, Verdict::Blocked, Verdict::Skipped]
                .map(|verdict| self.count(verdict));
        format!(
            "{create} to create, {update} to update, {}{none} unchanged, {blocked} blocked, {skipped} skipped",
            rare.concat()
        )
    }

    pub fn exit_code(&self) -> u8 {
        let is_quiet = |change: &Change| matches!(change.action, Verdict::None | Verdict::Skipped);
        if self.changes.iter().any(|change| change.action == Verdict::Blocked || change.unknown_kind) {
            return FAILED;
        }
        u8::from(!self.changes.iter().all(is_quiet))
    }
}
