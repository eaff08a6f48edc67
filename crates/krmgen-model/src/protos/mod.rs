//! Finds and compiles the protos of a project.

pub(crate) mod additions;
pub mod annotations;
mod comments;
mod googleapis;
mod index;
mod spans;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use additions::Additions;
pub use comments::Comments;
use index::Index;
use prost::Message;
use prost_reflect::DescriptorPool;
use protox::file::{
    ChainFileResolver, DescriptorSetFileResolver, File, FileResolver, GoogleFileResolver, IncludeFileResolver,
};

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Diagnostics, Place};

/// Where a project's protos are, before any is compiled.
pub struct ProtoSources {
    root: PathBuf,
    folders: Vec<PathBuf>,
    descriptor_sets: Vec<Vec<u8>>,
    googleapis: Option<PathBuf>,
    own: Index,
    google: Index,
    additions: Additions,
}

/// Compiled protos.
pub struct Protos {
    pub pool: DescriptorPool,
    pub comments: Comments,
}

impl ProtoSources {
    pub fn locate(config: &Config) -> Result<Self, Diagnostics> {
        let (settings, root) = (&config.project.protos, config.root.clone());
        let place = |key| config.layer.place(&["protos", key]);
        let mut errors = Diagnostics::default();
        let (mut own, mut folders, mut descriptor_sets) = (Index::new(), Vec::new(), Vec::new());
        for path in &settings.paths {
            let folder = without_parent_steps(&root, path);
            let found = index::scan(&folder).map_err(|error| {
                let cause = format!("the proto folder `{path}` cannot be read: {error}");
                place("paths").says(cause, "give a folder, relative to the project")
            });
            for (package, files) in errors.keep(found).into_iter().flatten() {
                own.entry(package).or_default().extend(files);
            }
            folders.push(folder);
        }
        for path in &settings.descriptor_sets {
            let bytes = std::fs::read(without_parent_steps(&root, path)).map_err(|error| error.to_string());
            let set = bytes.and_then(|bytes| match prost_types::FileDescriptorSet::decode(bytes.as_slice()) {
                Ok(set) => Ok((set, bytes)),
                Err(error) => Err(error.to_string()),
            });
            let remedy = "make one with `protoc --include_imports --include_source_info -o FILE`";
            let set =
                set.map_err(|e| place("descriptorSets").says(format!("`{path}` is no descriptor set: {e}"), remedy));
            if let Some((set, bytes)) = errors.keep(set) {
                for file in &set.file {
                    own.entry(file.package().to_owned()).or_default().push(file.name().to_owned());
                }
                descriptor_sets.push(bytes);
            }
        }
        let fetched = settings.googleapis.then(googleapis::locate).transpose().map_err(|error| {
            let remedy = "install Node.js and check its registry, or put a copy of googleapis in `protos.paths`";
            place("googleapis").says(format!("Google's protos cannot be had: {error}"), remedy)
        });
        let (googleapis, google) = errors.keep(fetched).flatten().unzip();
        errors.or(Self {
            root,
            folders,
            descriptor_sets,
            googleapis,
            own,
            google: google.unwrap_or_default(),
            additions: Additions::of(config),
        })
    }

    pub fn packages(&self) -> BTreeSet<&str> {
        self.own.keys().chain(self.google.keys()).map(String::as_str).collect()
    }

    /// The packages that `list` and `add --all` look at. An API of the user's that has no stable version yet counts.
    pub fn newest_stable(&self) -> Vec<String> {
        let stable = index::newest_stable(self.packages().into_iter());
        let own = self.own.keys().filter(|package| !package.starts_with("google."));
        let api = |package: &str| package.split('.').filter(|s| !crate::naming::is_version(s)).collect::<String>();
        let unreleased = own.filter(|package| !stable.iter().any(|other| api(other) == api(package))).cloned();
        unreleased.collect::<Vec<_>>().into_iter().chain(stable).collect()
    }

    /// The package that a message of this name would be in.
    pub fn package_of<'a>(&self, message: &'a str) -> Option<&'a str> {
        let prefixes = message.rmatch_indices('.').map(|(end, _)| &message[..end]);
        prefixes.into_iter().find(|prefix| self.own.contains_key(*prefix) || self.google.contains_key(*prefix))
    }

    /// Compiles `packages`, and all of the user's own, so that a mistake in one never goes unseen.
    pub fn compile<'a>(&'a self, packages: impl IntoIterator<Item = &'a str>) -> Result<Protos, Diagnostics> {
        let own = self.own.keys().map(String::as_str).filter(|package| !package.starts_with("google."));
        let packages: BTreeSet<_> =
            own.chain(packages).chain(self.additions.methods().filter_map(|it| self.package_of(it))).collect();
        let files = packages.into_iter().filter_map(|package| self.own.get(package).or(self.google.get(package)));
        let mut errors = Diagnostics::default();
        let mut compiler = protox::Compiler::with_file_resolver(self.additions.around(self.resolver()));
        for file in files.flatten() {
            errors.keep(compiler.open_file(file).map_err(|error| self.explain(file, &error)));
        }
        errors.or(Protos { pool: compiler.descriptor_pool(), comments: Comments::default() })
    }

    fn resolver(&self) -> ChainFileResolver {
        let mut chain = ChainFileResolver::new();
        chain.add(GoogleFileResolver::new());
        self.folders.iter().for_each(|folder| chain.add(TextFolder(folder.clone())));
        let sets =
            self.descriptor_sets.iter().filter_map(|bytes| DescriptorSetFileResolver::decode(bytes.as_slice()).ok());
        sets.for_each(|set| chain.add(set));
        self.googleapis.iter().for_each(|folder| chain.add(IncludeFileResolver::new(folder.clone())));
        chain.add(BuiltIn);
        chain
    }

    fn explain(&self, opened: &str, error: &protox::Error) -> Diagnostic {
        let (name, labels) = (error.file().unwrap_or(opened), spans::labels(error));
        // Of two declarations that clash, the later is the mistake.
        let line = labels.iter().map(|label| label.line).max();
        let path = self.folders.iter().map(|folder| folder.join(name)).find(|path| path.exists());
        let file =
            path.map_or(name.to_owned(), |path| path.strip_prefix(&self.root).unwrap_or(&path).display().to_string());
        let remedy = if error.is_file_not_found() {
            "correct the import, or add its folder to `protos.paths` in krmgen.yaml; `protos.googleapis: true` adds Google's"
        } else {
            "correct the proto"
        };
        Diagnostic { labels, ..Place { file, line }.says(error.to_string(), remedy) }
    }
}

/// Compiles one file that imports only the well-known types and the protos that krmgen declares.
pub fn compile_text(text: &str) -> Result<DescriptorPool, protox::Error> {
    const NAME: &str = "text.proto";
    struct Text(String);
    impl FileResolver for Text {
        fn open_file(&self, name: &str) -> Result<File, protox::Error> {
            if name == NAME { File::from_source(name, &self.0) } else { BuiltIn.open_file(name) }
        }
    }
    let mut chain = ChainFileResolver::new();
    chain.add(GoogleFileResolver::new());
    chain.add(Text(text.to_owned()));
    Ok(protox::Compiler::with_file_resolver(chain).open_file(NAME)?.descriptor_pool())
}

/// `root` joined with `path`, such that it resolves before `init` has made `root`.
fn without_parent_steps(root: &Path, path: &str) -> PathBuf {
    let (mut base, mut rest) = (root, Path::new(path));
    while let (false, Some(parent), Ok(after)) = (base.exists(), base.parent(), rest.strip_prefix("..")) {
        (base, rest) = (parent, after);
    }
    base.join(rest)
}

/// A folder of protos that people typed, which may start with a byte-order mark.
struct TextFolder(PathBuf);

impl FileResolver for TextFolder {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        match std::fs::read(self.0.join(name)) {
            Ok(bytes) => File::from_source(name, String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')),
            Err(_) => Err(protox::Error::file_not_found(name)),
        }
    }
}

macro_rules! built_in {
    ($($name:literal),*) => {
        /// Our own declarations of the annotations and of operations, by import name.
        pub const BUILT_IN: &[(&str, &str)] = &[$(($name, include_str!(concat!("../../../../protos/", $name)))),*];
    };
}
built_in!(
    "google/api/annotations.proto",
    "google/api/client.proto",
    "google/api/field_behavior.proto",
    "google/api/field_info.proto",
    "google/api/http.proto",
    "google/api/resource.proto",
    "google/api/routing.proto",
    "google/longrunning/operations.proto",
    "google/rpc/status.proto"
);

/// The one annotation that is krmgen's own, and not a copy of Google's declaration.
const REST_OPTION: (&str, &str) = ("krmgen/rest.proto", include_str!("../../../../protos/krmgen/rest.proto"));

struct BuiltIn;

impl FileResolver for BuiltIn {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let source = BUILT_IN.iter().chain([&REST_OPTION]).find(|(known, _)| *known == name);
        File::from_source(name, source.ok_or_else(|| protox::Error::file_not_found(name))?.1)
    }
}
