//! The passes, over one small API and config in memory.

mod reasons;
mod refusals;
mod stages;

use crate::config::{Config, UserFiles};
use crate::protos::{Protos, compile_text};
use crate::{Diagnostics, Model};

const POT: &str = "services/tea/src/pot/resource.yaml";
const CUP: &str = "services/tea/src/cup/resource.yaml";

fn protos() -> Protos {
    Protos::from(compile_text(include_str!("tea.proto")).unwrap())
}

/// The project with more settings in some files. Those of a kind start on line 3.
fn config(settings: &[(&str, &str)]) -> Config {
    let mut files = UserFiles { root: "shop".into(), files: <_>::default() };
    let plain = [
        ("krmgen.yaml", "domain: example.com\n"),
        (POT, "kind: TeaPot\nmessage: example.tea.v1.Pot\n"),
        (CUP, "kind: TeaCup\nmessage: example.tea.v1.Cup\n"),
    ];
    for (path, text) in plain.iter().chain(settings) {
        files.files.entry((*path).to_owned()).or_default().extend(text.as_bytes());
    }
    Config::parse(&files).unwrap()
}

fn build(settings: &[(&str, &str)]) -> Result<Model, Diagnostics> {
    Model::build(config(settings), &protos())
}
