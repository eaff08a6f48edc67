//! A library for the reconciler of an owner kind: one object that stands for several others.
//!
//! A [`Component`] is an ordered list of [`Resource`]s, built afresh from the owner's spec for each [`Pass`]. The pass
//! applies them, and reports the worst of their health in one condition. `docs/components.md` is the manual.

#![warn(missing_docs)]

mod assessment;
mod builtin;
mod category;
mod cell;
mod component;
mod edit;
mod error;
mod generated;
mod golden;
mod member;
mod mistake;
mod mutation;
mod object;
mod patch;
mod preview;
mod reason;
mod reconcile;
mod resource;
mod suspension;
mod untyped;
mod version;

pub use assessment::{Assessment, IntegrationHealth, Overdue, StaticHealth, TaskHealth, WorkloadHealth};
pub use category::{Integration, Static, Task, Workload};
pub use cell::{Cell, Cells, Input, Optional};
pub use component::{Component, ComponentBuilder};
pub use edit::{ContainerEditor, Containers, Editor, MetadataEditor, PodSpecEditor, Pods};
pub use error::{Cause, Error};
pub use generated::Generated;
pub use golden::{Coverage, GoldenError, Goldens};
pub use krmgen_kind::health::{Category, Health};
pub use mistake::{BuildError, Mistake};
pub use mutation::Mutation;
pub use object::{Object, ObjectId, ObjectType, from_yaml};
pub use preview::RegisteredMutation;
pub use reason::Reason;
pub use reconcile::{Outcome, Pass, Reconciler};
pub use resource::{Guard, Resource, WhenAbsent};
pub use suspension::Suspension;
pub use untyped::Untyped;
