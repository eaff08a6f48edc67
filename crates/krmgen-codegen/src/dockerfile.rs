//! How to build the manager's image. Both files lie in `manager/`, which leaves the root's to the user.

use std::path::{Component, Path};

use krmgen_model::config::{Config, RuntimeSource};
use serde_json::json;

use crate::{Files, MARK};

const RUST: &str = env!("CARGO_PKG_RUST_VERSION");

pub fn emit(config: &Config, files: &mut Files) {
    let libraries = match &config.project.runtime {
        None => Some("vendor/krmgen"),
        Some(RuntimeSource::Path(path)) => Some(path.trim_end_matches('/')),
        Some(RuntimeSource::Git(_)) => None,
    };
    let is_outside = |path: &&str| Path::new(path).is_absolute() || steps_up(path) > 0;
    let (outside, inside) = (libraries.filter(is_outside), libraries.filter(|path| !is_outside(path)));
    // Not `**/target`: a kind may be called that.
    let own_build = inside.map(|path| format!("{path}/target\n")).unwrap_or_default();
    let ignored = format!("# {MARK}\n.git\ntarget\n{own_build}services/*/src/*/fixtures\n");
    files.insert("manager/Dockerfile".to_owned(), dockerfile(&config.manager_name, outside).into());
    files.insert("manager/Dockerfile.dockerignore".to_owned(), ignored.into());
}

fn steps_up(path: &str) -> usize {
    Path::new(path).components().filter(|step| *step == Component::ParentDir).count()
}

/// `checkout` is where Cargo.toml finds krmgen, if that is outside the project and so outside the build's context.
fn dockerfile(name: &str, checkout: Option<&str>) -> String {
    let (mut flag, mut stage, mut copies) = (String::new(), "", String::new());
    if let Some(path) = checkout {
        flag = format!(" --build-context {}", json!(format!("krmgen={path}")));
        stage = "# --build-context replaces this stage.\nFROM scratch AS krmgen\n\n";
        let copy = |part| format!("COPY --from=krmgen {}\n", json!([part, format!("{path}/{part}")]));
        copies = copy("Cargo.toml") + &copy("crates");
    }
    // Deep enough for the checkout to lie where it does outside.
    let folder = format!("/{name}").repeat(checkout.map_or(1, steps_up).max(1));
    format!(
        r#"# {MARK}
# In the project's folder: docker build --file manager/Dockerfile{flag} --tag IMAGE .
{stage}FROM rust:{RUST}-bookworm AS build
WORKDIR /src{folder}
{copies}COPY . .
# The services to build in, with commas between. Empty for all.
ARG SERVICES=""
RUN cargo build --release --target-dir /target --package {name} \
    ${{SERVICES:+--no-default-features --features "$SERVICES"}}

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /target/release/{name} /usr/local/bin/{name}
# The chart's Job reads this, if there is one: krmgen crds -o json > manager/crds.json
COPY manager/crds.jso[n] /
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/{name}"]
CMD ["run"]
"#
    )
}
