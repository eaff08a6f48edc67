//! The steps of a clean run, and all the ways in which one of them can be upset.

use std::fmt;

use krmgen_mock::Moment;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    Create,
    Update,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    CloudRead,
    CloudWrite,
    ObjectWrite,
}

/// A cloud call, or a write to the object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub phase: Phase,
    pub name: String,
    /// Among those of its phase and name, from 1.
    pub number: usize,
    pub effect: Effect,
}

/// What the user does while a write to the service has had no reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meddling {
    Edit,
    Delete,
}

/// Which version of the object a restarted manager is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lag {
    OneWrite,
    AsFirstApplied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Upset {
    Crash(Moment),
    /// The API server refuses the write with a 409.
    Conflict,
    /// A crash after the write, and then a cache that is behind.
    Stale(Lag),
    Meddle(Meddling),
    CrashAndMeddle(Meddling),
    /// A crash during the write, which takes effect only after the restarted manager's first call.
    LateLanding,
    /// A crash after the write, and then the object comes back from a backup: with a new UID, and no status.
    Restore,
}

impl Upset {
    pub fn kills(self) -> bool {
        !matches!(self, Self::Conflict | Self::Meddle(_))
    }

    pub fn meddling(self) -> Option<Meddling> {
        if let Self::Meddle(meddling) | Self::CrashAndMeddle(meddling) = self { Some(meddling) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Point {
    pub step: Step,
    pub upset: Upset,
}

impl Point {
    /// Every point of a run with these steps.
    pub fn all(steps: &[Step]) -> Vec<Self> {
        let has_update = steps.iter().any(|step| step.phase == Phase::Update);
        let mut points = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let mut upsets = vec![Upset::Crash(Moment::Before), Upset::Crash(Moment::After)];
            let next = steps.get(index + 1);
            upsets.extend((step.effect == Effect::CloudWrite).then_some(Upset::LateLanding));
            upsets.extend((step.effect != Effect::CloudRead && step.phase != Phase::Delete).then_some(Upset::Restore));
            match step.effect {
                Effect::CloudWrite if step.phase != Phase::Delete => {
                    let edit = (has_update && step.phase == Phase::Create).then_some(Meddling::Edit);
                    for meddling in edit.into_iter().chain([Meddling::Delete]) {
                        upsets.extend([Upset::Meddle(meddling), Upset::CrashAndMeddle(meddling)]);
                    }
                }
                Effect::ObjectWrite => {
                    upsets.push(Upset::Conflict);
                    // After the last step there is no object to be behind on.
                    upsets.extend(next.map(|_| Upset::Stale(Lag::OneWrite)));
                    upsets.extend(
                        next.filter(|next| next.phase != step.phase).map(|_| Upset::Stale(Lag::AsFirstApplied)),
                    );
                }
                Effect::CloudRead | Effect::CloudWrite => {}
            }
            points.extend(upsets.into_iter().map(|upset| Self { step: step.clone(), upset }));
        }
        points
    }

    /// A crash anywhere else leaves the cloud and the object as one of these does.
    pub fn is_crash_after_write(&self) -> bool {
        self.upset == Upset::Crash(Moment::After) && self.step.effect != Effect::CloudRead
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let upset = match self.upset {
            Upset::Crash(Moment::Before) => "a crash before",
            Upset::Crash(Moment::After) => "a crash after",
            Upset::Conflict => "a conflict at",
            Upset::Stale(Lag::OneWrite) => "a crash, and a cache one write behind, after",
            Upset::Stale(Lag::AsFirstApplied) => "a crash, and a cache with the first version, after",
            Upset::Meddle(Meddling::Edit) => "an edit during",
            Upset::Meddle(Meddling::Delete) => "a delete during",
            Upset::CrashAndMeddle(Meddling::Edit) => "a crash and an edit during",
            Upset::CrashAndMeddle(Meddling::Delete) => "a crash and a delete during",
            Upset::LateLanding => "a crash during, and a late landing of,",
            Upset::Restore => "a crash and a restore after",
        };
        write!(f, "{upset} {}", self.step)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { phase, name, number, .. } = self;
        write!(f, "{name} #{number} of the {}", format!("{phase:?}").to_lowercase())
    }
}
