//! All that krmgen's generated code links: the [`Kind`] trait, [`hooks`], mapping helpers, resource names and the
//! fuzzers' declarations.
//!
//! It knows neither Kubernetes clients nor gRPC, so an edit to the runtime rebuilds no kind.

#![warn(missing_docs)]

pub mod call;
pub mod fuzzer;
pub mod health;
pub mod hooks;
pub mod json;
mod kind;
pub mod map;
mod name;
pub mod new_enums;
mod reference;
mod scope;

pub use async_trait::async_trait;
pub use kind::{Kind, Mapper, Names, Part, TypedMapper};
pub use name::{IdForm, NameError, NamePattern, ResourceName, Segment};
pub use prost;
pub use prost_reflect;
pub use prost_types;
pub use reference::{Reference, SecretKeyRef, SecretSource, SecretValue};
pub use scope::{FieldError, Scope};
pub use serde_json;
