//! The copy of krmgen's libraries that a project builds with.

use krmgen_codegen::{Files, MARK};

pub const FOLDER: &str = "vendor/krmgen";

static LIBRARIES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/libraries.rs"));

/// krmgen's own lockfile. A project starts from it, and so from versions that are known to work together.
pub fn lockfile() -> &'static str {
    LIBRARIES.iter().find(|(path, _)| *path == "Cargo.lock").map_or("", |(_, text)| text)
}

pub fn files() -> Files {
    let marked = |(path, text): &(&str, &str)| {
        let text = match path.rsplit_once('.').map(|(_, extension)| extension) {
            Some("rs" | "proto") => format!("// {MARK}\n{text}"),
            Some("toml") => format!("# {MARK}\n{}", without_test_dependencies(text)),
            Some("lock" | "sh" | "yaml") => format!("# {MARK}\n{text}"),
            _ => (*text).to_owned(),
        };
        (format!("{FOLDER}/{path}"), text.into_bytes())
    };
    let mut files: Files = LIBRARIES.iter().map(marked).collect();
    // `cargo fmt --all` reaches into path dependencies.
    files.insert(format!("{FOLDER}/rustfmt.toml"), format!("# {MARK}\ndisable_all_formatting = true\n").into());
    files
}

/// The libraries' own tests do not come along, and may need crates that do not either.
fn without_test_dependencies(manifest: &str) -> String {
    let sections = manifest.split_inclusive("\n\n");
    sections.filter(|section| !section.starts_with("[dev-dependencies]") && !section.starts_with("[[test]]")).collect()
}
