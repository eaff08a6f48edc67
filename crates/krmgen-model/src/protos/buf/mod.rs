//! A buf workspace: its modules, what they exclude, and what they depend on.

mod dependencies;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub use dependencies::Dependencies;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::index::Filter;
use crate::config::drop_empty_keys;
use crate::diagnostic::{Diagnostic, Place};

const CONFIG: &str = "buf.yaml";
const WORK: &str = "buf.work.yaml";
const LOCK: &str = "buf.lock";

/// The keys that are read. The rest, such as `lint`, are buf's own business.
const KEYS: &[&str] = &["build", "deps", "directories", "excludes", "includes", "modules", "path", "roots", "version"];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    version: Option<String>,
    deps: Vec<String>,
    /// Before v2.
    build: Build,
    /// In v2.
    modules: Vec<ModuleConfig>,
    /// In `buf.work.yaml`.
    directories: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Build {
    roots: Vec<String>,
    excludes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ModuleConfig {
    path: String,
    includes: Vec<String>,
    excludes: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lock {
    deps: Vec<Pin>,
}

/// v2 has the `name` whole, and v1 in three parts.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Pin {
    name: Option<String>,
    remote: String,
    owner: String,
    repository: String,
    commit: String,
}

/// An include folder.
#[derive(Debug)]
pub struct Module {
    pub folder: PathBuf,
    pub filter: Filter,
    /// Whether it is only there to be imported from.
    pub is_import: bool,
}

#[derive(Debug, Default)]
pub struct Workspace {
    pub modules: Vec<Module>,
    /// As buf's commands take them: `registry/owner/name`, and the commit if that is pinned.
    pub dependencies: Vec<String>,
}

/// Whether buf would take `folder` for the top of a workspace or a module.
pub fn is_workspace(folder: &Path) -> bool {
    [WORK, CONFIG].iter().any(|name| folder.join(name).is_file())
}

impl Workspace {
    /// What `folder` stands for: the modules of its workspace, or else itself. `root` is the project's.
    pub fn at(folder: &Path, root: &Path) -> Result<Self, Diagnostic> {
        let Ok(real) = folder.canonicalize() else { return Ok(Self::plain(folder)) };
        // One module of a workspace imports from the others. A config above that cannot be read may be unrelated.
        let mut above = real.ancestors().skip(1).filter_map(|top| Self::read(top, root).ok().flatten());
        let is_it = |module: &Module| module.folder.canonicalize().is_ok_and(|path| path == real);
        if let Some(mut workspace) = above.find(|workspace| workspace.modules.iter().any(is_it)) {
            workspace.modules.iter_mut().for_each(|module| module.is_import = !is_it(module));
            return Ok(workspace);
        }
        Ok(Self::read(folder, root)?.unwrap_or_else(|| Self::plain(folder)))
    }

    fn plain(folder: &Path) -> Self {
        let module = Module { folder: folder.to_owned(), filter: Filter::default(), is_import: false };
        Self { modules: vec![module], dependencies: Vec::new() }
    }

    fn read(top: &Path, root: &Path) -> Result<Option<Self>, Diagnostic> {
        let Some(work) = read::<Config>(&top.join(WORK), root)? else { return Self::read_config(top, root) };
        if work.directories.is_empty() {
            return Err(
                place(&top.join(WORK), root).says("it lists no `directories`", "name the folder of each module")
            );
        }
        let mut all = Self::default();
        for directory in &work.directories {
            let folder = subfolder(&top.join(WORK), directory, root)?;
            let one = Self::read_config(&folder, root)?.unwrap_or_else(|| Self::plain(&folder));
            all.modules.extend(one.modules);
            all.dependencies.extend(one.dependencies);
        }
        Ok(Some(all))
    }

    fn read_config(top: &Path, root: &Path) -> Result<Option<Self>, Diagnostic> {
        let file = top.join(CONFIG);
        let Some(Config { version, deps, build, mut modules, .. }) = read(&file, root)? else { return Ok(None) };
        if !matches!(version.as_deref(), None | Some("v1beta1" | "v1" | "v2")) {
            let cause = format!("krmgen does not know version `{}` of this file", version.unwrap_or_default());
            return Err(place(&file, root).says(cause, "use v1 or v2, or list the modules in `protos.paths`"));
        }
        if modules.is_empty() {
            let roots = if build.roots.is_empty() { vec![String::new()] } else { build.roots };
            let module = |path| ModuleConfig { path, includes: Vec::new(), excludes: build.excludes.clone() };
            modules = roots.into_iter().map(module).collect();
        }
        // A path that is not there has nothing to exclude, and nothing to include.
        let real = |path: &String| top.join(path).canonicalize().unwrap_or_else(|_| top.join(path));
        let modules = modules.iter().map(|module| {
            let [excluded, included] =
                [&module.excludes, &module.includes].map(|paths| paths.iter().map(real).collect());
            Ok(Module {
                folder: subfolder(&file, &module.path, root)?,
                filter: Filter { excluded, included },
                is_import: false,
            })
        });
        let pins = read::<Lock>(&top.join(LOCK), root)?.unwrap_or_default().deps;
        let dependencies = if pins.is_empty() { deps } else { pins.into_iter().map(Pin::reference).collect() };
        Ok(Some(Self { modules: modules.collect::<Result<_, Diagnostic>>()?, dependencies }))
    }
}

impl Pin {
    fn reference(self) -> String {
        let name = self.name.unwrap_or_else(|| format!("{}/{}/{}", self.remote, self.owner, self.repository));
        format!("{name}:{}", self.commit)
    }
}

fn place(file: &Path, root: &Path) -> Place {
    Place::file(file.strip_prefix(root).unwrap_or(file).display().to_string())
}

/// The folder that a config `file` names.
fn subfolder(file: &Path, path: &str, root: &Path) -> Result<PathBuf, Diagnostic> {
    let folder: PathBuf = file.with_file_name("").join(path).components().collect();
    if !folder.is_dir() {
        return Err(place(file, root).says(format!("the module `{path}` is no folder"), "correct it, or remove it"));
    }
    Ok(folder)
}

fn read<T: DeserializeOwned + Default>(file: &Path, root: &Path) -> Result<Option<T>, Diagnostic> {
    const REMEDY: &str = "correct it, or list the modules' folders in `protos.paths`";
    let place = place(file, root);
    let opened = match std::fs::File::open(file) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        opened => opened.map_err(|error| place.clone().says(format!("cannot be read: {error}"), REMEDY))?,
    };
    let documents = krmgen_yaml::read(opened)
        .map_err(|error| Place { line: error.line(), ..place.clone() }.says(error.to_string(), "make it valid YAML"))?;
    let mut value = documents.into_iter().next().unwrap_or_default().value;
    drop_empty_keys(&mut value);
    value.get_mut("modules").and_then(Value::as_array_mut).into_iter().flatten().for_each(drop_empty_keys);
    // A key that is passed over would bring in files that were meant to be left out.
    let modules = value["modules"].as_array().into_iter().flatten();
    for key in modules.chain([&value, &value["build"]]).filter_map(Value::as_object).flat_map(Map::keys) {
        let is_near = |known: &&&str| {
            key != **known && key.trim().to_lowercase().trim_end_matches('s') == known.trim_end_matches('s')
        };
        if let Some(meant) = KEYS.iter().find(is_near) {
            return Err(place.says(format!("unknown key `{key}`"), format!("did you mean `{meant}`?")));
        }
    }
    let typed = serde_json::from_value::<Option<T>>(value).map_err(|error| place.says(error.to_string(), REMEDY))?;
    Ok(Some(typed.unwrap_or_default()))
}
