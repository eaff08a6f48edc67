//! The files that did not compile. Each is an error only where it is needed.

use std::collections::BTreeMap;

use super::outline::Outline;
use crate::diagnostic::{Diagnostic, Diagnostics};

pub struct Failure {
    pub outline: Outline,
    /// It may lie in a file that this one imports.
    pub why: Diagnostic,
    pub lacks_import: bool,
}

#[derive(Default)]
pub struct Failures(pub Vec<Failure>);

impl Failures {
    /// The mistakes behind the failures that `keep` takes. An import that many files lack is one mistake.
    pub fn mistakes(&self, keep: impl Fn(&Outline) -> bool) -> Diagnostics {
        let mut groups = BTreeMap::<_, BTreeMap<_, _>>::new();
        for Failure { why, lacks_import, .. } in self.0.iter().filter(|failure| keep(&failure.outline)) {
            let key = (&why.cause, (!lacks_import).then_some(&why.place));
            groups.entry(key).or_default().insert(&why.place, why);
        }
        let firsts = groups.into_values().filter_map(|mut group| {
            let mut first = group.pop_first()?.1.clone();
            match group.len() {
                0 => {}
                1 => first.cause += ", here and in 1 more file",
                others => first.cause = format!("{}, here and in {others} more files", first.cause),
            }
            Some(first)
        });
        let mut mistakes: Vec<_> = firsts.collect();
        mistakes.sort();
        Diagnostics(mistakes)
    }

    pub fn warnings(&self) -> Vec<Diagnostic> {
        let warning = |mut mistake: Diagnostic| {
            mistake.remedy += "; it is left out, with the files that import it, and `protos.exclude` silences this";
            mistake
        };
        self.mistakes(|_| true).0.into_iter().map(warning).collect()
    }
}
