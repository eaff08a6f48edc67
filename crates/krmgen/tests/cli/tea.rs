//! A project over the API that the model's own tests use.

use crate::project::{Project, checkout};

pub const PROTO: &str = "protos/tea.proto";
pub const POT: &str = "services/tea/src/pot";
pub const CUP: &str = "services/tea/src/cup";

/// It has the kinds TeaPot and TeaCup, and builds with this checkout's libraries.
pub fn project() -> Project {
    let project = Project::empty();
    project.write(PROTO, include_str!("../../../krmgen-model/src/passes/tests/tea.proto"));
    let runtime = checkout().display().to_string();
    project.ok(&["init", ".", "--domain", "example.com", "--proto-path", "protos", "--runtime", &runtime]);
    project.replace("krmgen.yaml", "shop-manager", "tea-manager");
    project.ok(&["add", "example.tea.v1.Pot", "example.tea.v1.Cup"]);
    project
}
