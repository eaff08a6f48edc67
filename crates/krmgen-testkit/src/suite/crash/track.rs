//! Follows the manager's steps for one object, and holds it at the chosen one.
//!
//! An object is in one pass at a time, so a request that gets no answer stops that object and no other. One kill of
//! the manager is thus a crash at a different step for each object.

use std::pin::Pin;
use std::sync::Arc;

use krmgen_mock::{Call, Gate, Moment};
use serde_json::Value;
use tokio::sync::watch;

use super::points::{Effect, Phase, Point, Step, Upset};
use crate::suite::placeholders::Placeholders;

/// How far the upset has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    Ahead,
    /// Its step is being carried out.
    Begun,
    Held,
    /// All is set for the kill.
    Parked,
    Over,
}

/// How far a write has come that outlives its manager.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Landing {
    #[default]
    Ahead,
    Begun,
    Over,
}

#[derive(Default)]
pub(super) struct State {
    /// None while the dependencies are made.
    pub phase: Option<Phase>,
    pub steps: Vec<Step>,
    pub progress: Progress,
    /// Whether the manager has taken a step since the upset.
    pub resumed: bool,
    /// What the next list shows in place of the object.
    pub stale: Option<Value>,
    /// Whether there was a call that could not be told from another object's.
    pub anonymous: bool,
    pub ended: bool,
    landing: Landing,
}

pub(super) struct Track {
    pub point: Option<Point>,
    pub placeholders: Placeholders,
    /// The object's URL path.
    pub path: String,
    pub state: watch::Sender<State>,
}

impl Track {
    pub fn upset(&self) -> Option<Upset> {
        self.point.as_ref().map(|point| point.upset)
    }

    pub fn progress(&self) -> Progress {
        self.state.borrow().progress
    }

    pub fn advance(&self, progress: Progress) {
        self.state.send_modify(|state| state.progress = progress);
    }

    pub async fn until(&self, holds: impl FnMut(&State) -> bool) {
        // The sender is ours, so the channel is open.
        self.state.subscribe().wait_for(holds).await.ok();
    }

    /// Counts a step, and returns its upset if it is the chosen one. Never returns for a manager that is to die first.
    pub async fn before(&self, name: &str, effect: Effect) -> Option<Upset> {
        let mut upset = None;
        self.state.send_if_modified(|state| {
            let Some(phase) = state.phase else { return false };
            let number = 1 + state.steps.iter().filter(|step| step.phase == phase && step.name == name).count();
            let step = Step { phase, name: name.to_owned(), number, effect };
            if state.progress == Progress::Ahead {
                upset = self.point.as_ref().filter(|point| point.step == step).map(|point| point.upset);
            }
            state.steps.push(step);
            state.progress = match upset {
                None => return state.progress == Progress::Over && !std::mem::replace(&mut state.resumed, true),
                Some(Upset::Crash(Moment::Before) | Upset::LateLanding) => Progress::Held,
                Some(Upset::Conflict) => Progress::Over,
                Some(_) => Progress::Begun,
            };
            true
        });
        if upset == Some(Upset::LateLanding) {
            self.until(|state| state.landing == Landing::Begun).await;
        } else if matches!(self.progress(), Progress::Held | Progress::Parked) {
            self.hold().await;
        }
        upset
    }

    /// A step has been carried out, and its reply is yet to be sent.
    pub async fn after(&self) {
        if self.progress() == Progress::Begun {
            self.advance(Progress::Held);
            self.hold().await;
        }
    }

    /// The reply to the restarted manager's first call waits until the late write has made it stale.
    async fn let_land(&self) {
        if self.upset() != Some(Upset::LateLanding) || self.progress() != Progress::Over {
            return;
        }
        self.state.send_modify(|state| {
            state.landing = if state.landing == Landing::Ahead { Landing::Begun } else { Landing::Over };
        });
        self.until(|state| state.landing == Landing::Over).await;
    }

    async fn hold(&self) {
        if self.upset().is_some_and(Upset::kills) {
            std::future::pending::<()>().await;
        }
        self.until(|state| state.progress == Progress::Over).await;
    }
}

/// The objects that share a manager and a mock.
pub(super) struct Tracks(pub Vec<Arc<Track>>);

impl Tracks {
    /// The object that a resource's name belongs to. One that is alone has them all.
    pub fn of_resource(&self, name: &str) -> Option<&Arc<Track>> {
        self.0.iter().find(|track| self.0.len() == 1 || track.placeholders.are_in(name))
    }
}

impl Gate for Tracks {
    fn pass<'a>(&'a self, call: &'a Call, moment: Moment) -> Pin<Box<dyn Future<Output = ()> + Send + 'a>> {
        Box::pin(async move {
            let name = call.name.as_deref().unwrap_or_default();
            let Some(track) = self.of_resource(name) else { return };
            if moment == Moment::After {
                track.let_land().await;
                return track.after().await;
            }
            if !track.placeholders.are_in(name) {
                track.state.send_modify(|state| state.anonymous |= state.phase.is_some());
            }
            track.before(call.short_method(), if call.write { Effect::CloudWrite } else { Effect::CloudRead }).await;
        })
    }
}
