//! `krmgen init`.

use std::path::{Component, Path, PathBuf};

use krmgen_codegen::Files;
use krmgen_codegen::config_schemas::with_modeline;
use krmgen_model::config::{PROJECT_FILE, UserFiles};
use krmgen_model::protos::is_buf_workspace;
use krmgen_model::{Model, Place, naming};
use serde_json::json;

use super::reflect::{self, REFLECTED_FILE};
use super::{Outcome, generate};
use crate::error::{Error, in_arguments, while_doing};

/// The files that a project starts with, and that are the user's from then on.
const SCAFFOLD: &[(&str, &str)] = &[
    (".gitignore", "/target/\n"),
    ("Makefile", include_str!("../../scaffold/Makefile")),
    ("dev/ci/presubmits/fuzz-roundtrippers", include_str!("../../../../dev/ci/presubmits/fuzz-roundtrippers")),
    (
        "dev/ci/presubmits/tests-e2e-fixtures-direct",
        include_str!("../../../../dev/ci/presubmits/tests-e2e-fixtures-direct"),
    ),
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen init shop --domain example.com --proto-path protos
  krmgen init shop --domain example.com --reflect http://localhost:50051
  krmgen init cloud --domain example.com --googleapis")]
pub struct Arguments {
    /// The project's folder. The binary is called <folder name>-manager
    dir: PathBuf,
    /// The suffix of API groups, and the prefix of annotations, such as example.com
    #[arg(long)]
    domain: String,
    /// A folder of protos, or a buf workspace; may be repeated. By default the current folder, if it is a buf workspace
    #[arg(long, value_name = "DIR")]
    proto_path: Vec<PathBuf>,
    /// A folder of protos that only serve as imports; may be repeated
    #[arg(long, value_name = "DIR")]
    import_path: Vec<PathBuf>,
    /// A file or a folder within --proto-path to leave out; may be repeated
    #[arg(long, value_name = "PATH")]
    exclude: Vec<PathBuf>,
    /// A FileDescriptorSet, as `protoc -o` and `buf build` write it; may be repeated
    #[arg(long, value_name = "FILE")]
    descriptor_set: Vec<PathBuf>,
    /// Take the descriptors from a running server with gRPC reflection, and store them in the project
    #[arg(long, value_name = "URL")]
    reflect: Option<String>,
    /// Make Google's protos available; beside other protos, as imports. They are fetched once, with npm
    #[arg(long)]
    googleapis: bool,
    /// Take krmgen's libraries from a checkout or a git URL, and not from a copy in vendor/
    #[arg(long, value_name = "PATH|GIT-URL")]
    runtime: Option<String>,
}

pub fn run(base: &Path, arguments: &Arguments) -> Outcome {
    let root = resolved(&base.join(&arguments.dir))?;
    if root.join(PROJECT_FILE).exists() {
        let place = Place::file(arguments.dir.join(PROJECT_FILE).display().to_string());
        return Err(place.says("there is a project here already", "edit this file, or name another folder").into());
    }
    if !naming::is_domain(&arguments.domain) {
        let cause = format!("`{}` is not a domain", arguments.domain);
        return Err(in_arguments()
            .says(cause, "give --domain a lower-case DNS name with a dot, such as example.com")
            .into());
    }
    let mut own = Files::from([(PROJECT_FILE.to_owned(), project_file(&root, arguments)?.into())]);
    if let Some(url) = &arguments.reflect {
        own.insert(REFLECTED_FILE.to_owned(), reflect::descriptor_set(url)?);
    }
    let model = Model::load(&UserFiles { root: root.clone(), files: own.clone() })?;
    let absent = SCAFFOLD.iter().filter(|(path, _)| !root.join(path).exists());
    own.extend(absent.map(|(path, text)| ((*path).to_owned(), text.as_bytes().to_vec())));
    let outcome = generate::write(&model, own, false)?;
    eprintln!(
        "next: `krmgen -C {0} list`, then `krmgen -C {0} add MESSAGE`",
        base.join(&arguments.dir).components().as_path().display()
    );
    Ok(outcome)
}

fn project_file(root: &Path, arguments: &Arguments) -> Result<String, Error> {
    let from_root = |paths: &[PathBuf]| paths.iter().map(|path| relative(root, path)).collect::<Result<Vec<_>, _>>();
    let mut lines =
        vec![format!("domain: {}", arguments.domain), format!("manager:\n  name: {}", naming::manager_name(root))];
    let has_own =
        !arguments.proto_path.is_empty() || !arguments.descriptor_set.is_empty() || arguments.reflect.is_some();
    let here = [PathBuf::from(".")];
    let takes_here = !has_own && !arguments.googleapis && is_buf_workspace(&here[0]);
    let paths = from_root(if takes_here { &here } else { &arguments.proto_path })?;
    lines.push(format!("protos:\n  paths: {}", json!(paths)));
    let mut sets = from_root(&arguments.descriptor_set)?;
    sets.extend(arguments.reflect.is_some().then(|| REFLECTED_FILE.to_owned()));
    let (imports, excluded) = (from_root(&arguments.import_path)?, from_root(&arguments.exclude)?);
    for (key, paths) in [("imports", imports), ("exclude", excluded), ("descriptorSets", sets)] {
        lines.extend((!paths.is_empty()).then(|| format!("  {key}: {}", json!(paths))));
    }
    lines.push(match arguments.googleapis {
        true if has_own => "  googleapis: imports".to_owned(),
        wanted => format!("  googleapis: {wanted}"),
    });
    match &arguments.runtime {
        Some(url) if url.contains("://") => lines.push(format!("runtime:\n  git: {}", json!(url))),
        Some(path) if Path::new(path).join("crates/krmgen-runtime").is_dir() => {
            lines.push(format!("runtime:\n  path: {}", json!(relative(root, Path::new(path))?)));
        }
        Some(other) => {
            let remedy = "give the root of a krmgen checkout, or a URL that starts with https://, ssh:// or file://";
            return Err(in_arguments().says(format!("--runtime {other} is not a copy of krmgen"), remedy).into());
        }
        None => {}
    }
    Ok(with_modeline(PROJECT_FILE, &(lines.join("\n") + "\n")))
}

/// The absolute path with no links in it, of something that need not exist yet.
fn resolved(path: &Path) -> Result<PathBuf, Error> {
    let absolute = std::path::absolute(path).map_err(while_doing("find", path))?;
    let known =
        absolute.ancestors().find_map(|base| Some(base.canonicalize().ok()?.join(absolute.strip_prefix(base).ok()?)));
    Ok(known.unwrap_or(absolute).components().collect())
}

/// `path` as seen from `root`, so that the project holds no absolute path.
fn relative(root: &Path, path: &Path) -> Result<String, Error> {
    let path = resolved(path)?;
    let shared = root.components().zip(path.components()).take_while(|(ours, theirs)| ours == theirs).count();
    let steps = root.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared));
    let steps: Vec<_> = steps.map(|step| step.as_os_str().to_string_lossy()).collect();
    Ok(if steps.is_empty() { ".".to_owned() } else { steps.join("/") })
}
