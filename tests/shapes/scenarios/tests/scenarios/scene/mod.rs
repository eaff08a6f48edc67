//! What the scenarios are played on.

mod backup;
mod calls;
mod command;
mod endpoint;
mod objects;
mod policy;
mod proxy;
mod setup;

pub use calls::{Calls, fail_once};
pub use command::{Output, run_manager, run_manager_with};
pub use endpoint::Endpoint;
pub use objects::{Waits, condition, manifest};
pub use policy::{HALL, PROJECT, Policies, grant, on_project};
pub use proxy::Proxy;
pub use setup::{Scene, Setup, Stage, farm_api, farm_crds, farm_mock, village_api};

/// A scene's namespace names the project `acme`.
pub const TRACTOR: &str = "projects/acme/tractors/red";
pub const BARN: &str = "projects/acme/locations/north/barns/big";
pub const WELL: &str = "projects/acme/wells/deep";
pub const MANAGER: &str = env!("CARGO_BIN_EXE_scenario-manager");
