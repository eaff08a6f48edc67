//! Config Connector's ways, for a project with `configConnector: true`: what it leaves in objects and in resources,
//! and what its own configuration says of a namespace.

mod annotations;
mod callers;
mod context;
mod copies;
mod field_manager;
mod lease;

pub use annotations::unused_annotations;
pub use callers::Callers;
pub use context::{Aspect, Caller, ContextKinds, Terms};
pub use copies::Copies;
pub use field_manager::{COPIED_FIELDS, FIELD_MANAGER, copied_fields};
pub use lease::check_lease;
