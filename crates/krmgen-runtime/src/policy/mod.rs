//! What an object may do, whatever its spec says. The controller and `plan` both ask here.

mod brake;
mod defaults;
mod ownership;
mod routing;
mod shard;
mod tenancy;

pub use brake::{Brake, DeletionLimit};
pub use defaults::{Defaults, ModeSetting, check_namespace};
pub use ownership::{Claim, Resource};
pub use routing::Routing;
pub use shard::Shard;
pub use tenancy::{PerNamespace, Tenant, Tenants};
