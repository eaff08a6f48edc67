//! `krmgen image`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use krmgen_codegen::manifests::{self, USER};
use krmgen_model::Kind;
use serde_json::json;

use super::selection::Selection;
use super::{Outcome, crds};
use crate::cargo;
use crate::error::{Error, in_arguments, while_doing};
use crate::oci::{self, File, Files};

const CERTIFICATES: &str = "etc/ssl/certs/ca-certificates.crt";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen image
  krmgen image --tag registry.example.com/shop-manager:1.0 --output shop.tar
  krmgen image --service shop")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// The name and tag that the image has once loaded. By default the manager's name, and latest
    #[arg(long, value_name = "NAME:TAG", value_parser = reference)]
    tag: Option<String>,
    /// The archive to write. By default target/image.tar in the project
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A manager that is built already, in place of a release build
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
}

fn reference(text: &str) -> Result<String, &'static str> {
    let is_made_of = |part: &str, marks: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
    };
    let is_whole = text.rsplit_once(':').is_some_and(|(name, tag)| is_made_of(name, "._-/:") && is_made_of(tag, "._-"));
    is_whole.then(|| text.to_owned()).ok_or("write a name and a tag, such as registry.example.com/shop-manager:1.0")
}

pub fn run(project: &Path, arguments: Arguments) -> Outcome {
    if !cfg!(target_os = "linux") {
        let remedy = "run this on Linux, or build manager/Dockerfile with Docker";
        return Err(in_arguments().says("an image needs a manager that is built for Linux", remedy).into());
    }
    let model = super::load(project)?;
    let mut kinds = arguments.selection.of(&model)?;
    kinds.retain(|kind| !kind.config.is_standalone());
    super::require_manager(&kinds)?;
    let name = &model.config.manager_name;
    let binary = if let Some(binary) = arguments.binary {
        binary
    } else {
        let is_chosen = |kind: &&Kind| kinds.iter().any(|chosen| std::ptr::eq(*chosen, *kind));
        let services = model.services().into_iter().filter(|(_, kinds)| kinds.iter().any(is_chosen));
        let features = services.map(|(service, _)| service).collect::<Vec<_>>().join(",");
        cargo::build(
            project,
            name,
            &["--release", "--package", name, "--no-default-features", "--features", &features],
        )?
    };

    let program = format!("usr/local/bin/{name}");
    let mut files = Files::from([
        (program.clone().into(), executable(&binary)?),
        (CERTIFICATES.into(), File::plain(root_certificates())),
        ("crds.json".into(), File::plain(crds::json_list(&kinds))),
        ("etc/passwd".into(), File::plain(format!("nonroot:x:{USER}:{USER}::/:/sbin/nologin\n"))),
        ("etc/nsswitch.conf".into(), File::plain("hosts: files dns\n")),
    ]);
    let libraries = libraries(&binary)?;
    for library in &libraries {
        files.insert(library.components().skip(1).collect(), executable(library)?);
    }
    // The image has no cache for the loader to find them by.
    let folders: BTreeSet<_> = libraries.iter().filter_map(|library| library.parent()?.to_str()).collect();
    let config = json!({
        "User": format!("{USER}:{USER}"),
        "Entrypoint": [format!("/{program}")],
        "Cmd": ["run"],
        "Env": [format!("SSL_CERT_FILE=/{CERTIFICATES}"), format!("LD_LIBRARY_PATH={}", Vec::from_iter(folders).join(":"))],
    });

    let tag = arguments.tag.unwrap_or_else(|| format!("{}:latest", manifests::name(&model)));
    let output = arguments.output.unwrap_or_else(|| project.join("target/image.tar"));
    let archive = oci::archive(&files, &config, &tag).map_err(while_doing("pack", &output))?;
    let written = output.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&output, &archive));
    written.map_err(while_doing("write", &output))?;
    eprintln!("{}: {tag}, {} MB", output.display(), archive.len().div_ceil(1_000_000));
    Ok(ExitCode::SUCCESS)
}

fn executable(path: &Path) -> Result<File, Error> {
    Ok(File { bytes: fs::read(path).map_err(while_doing("read", path))?, is_executable: true })
}

/// Mozilla's. This machine's own might hold an authority that only its owner should trust.
fn root_certificates() -> String {
    let roots = webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(|root| pem::Pem::new("CERTIFICATE", root.to_vec()));
    pem::encode_many(&roots.collect::<Vec<_>>())
}

/// The loader and the shared libraries that `binary` starts with.
fn libraries(binary: &Path) -> Result<Vec<PathBuf>, Error> {
    let binary = std::path::absolute(binary).map_err(while_doing("find", binary))?;
    let listed = Command::new("ldd").arg(&binary).output().map_err(while_doing("run ldd on", &binary))?;
    let text = String::from_utf8_lossy(&listed.stdout);
    if !listed.status.success() || text.contains("not found") {
        let problem = format!("{} does not run on this machine", binary.display());
        return Err(in_arguments()
            .says(problem, "give --binary a manager that was built here, or leave it out")
            .into());
    }
    Ok(text.split_whitespace().filter(|word| word.starts_with('/')).map(PathBuf::from).collect())
}
