//! The API server, and its objects, conditions and times. It knows nothing of resources or of planning.

mod cluster;
mod condition;
mod error;
mod key;
mod lease;
mod object;
mod parse;
mod schema;
mod time;
mod watch;
mod watched;

pub use cluster::{Cluster, ClusterArgs, Collection, LAST_APPLIED, crd_type, slim};
pub use condition::{Condition, READY};
pub use error::ClusterError;
pub use key::{ApiType, KeyParts, ObjectKey};
pub use lease::{Deposed, Lease};
pub use object::{EXTERNAL_REF, Object, Snapshot, json_at};
pub use parse::{DEEPEST, is_too_deep};
pub use schema::{Schema, Schemas};
pub use time::to_the_second;
pub use watch::{Event, Outage, follow};
pub use watched::Watched;
