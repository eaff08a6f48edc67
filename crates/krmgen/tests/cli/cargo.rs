//! Building projects from a test, in the build folder that has their dependencies already.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::project::{Run, checkout};

fn target() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

/// For a command that runs cargo.
pub fn share_builds(command: &mut Command) -> &mut Command {
    // Cargo gave this test these. Build scripts that watch them would run again.
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in names.filter(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
        command.env_remove(name);
    }
    command.env_remove("OUT_DIR").env("CARGO_TARGET_DIR", target())
}

pub fn library_manager() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--bin", "library-manager"]).current_dir(checkout().join("examples/library"));
    Run::of(share_builds(&mut cargo)).exits(0);
    target().join("debug/library-manager")
}
