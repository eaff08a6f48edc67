//! Documents that several clients edit: IAM policies, and lists with methods that add and remove an element.

pub mod elements;
mod policies;
mod policy_request;

pub use policies::Policies;
pub use policy_request::{PolicyHandler, PolicyRequest};
