//! Finds and compiles the protos of a project.

pub(crate) mod additions;
pub mod annotations;
mod buf;
mod built_in;
mod comments;
pub mod constraints;
pub(crate) mod copying;
mod failures;
mod files;
mod googleapis;
mod index;
mod locating;
mod outline;
mod spans;
mod unread_options;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use additions::Additions;
pub use buf::is_workspace as is_buf_workspace;
pub use built_in::BUILT_IN;
use built_in::{BuiltIn, is_support};
pub use comments::Comments;
use failures::{Failure, Failures};
use files::{OwnFiles, Shared};
use index::Index;
use locating::Located;
use prost_reflect::DescriptorPool;
use protox::file::{ChainFileResolver, File, FileResolver, GoogleFileResolver, IncludeFileResolver};
use unread_options::Dropping;

use crate::config::{Config, GoogleapisUse, Switch};
use crate::diagnostic::{Diagnostic, Diagnostics, Place};

/// Where a project's protos are, before any is compiled.
pub struct ProtoSources {
    files: Rc<OwnFiles>,
    buf_dependencies: buf::Dependencies,
    googleapis: Option<PathBuf>,
    own: Index,
    google: Index,
    /// Whether the pinned package is there for its resources, and not only for imports.
    lists_google: bool,
    /// The messages, services and methods that the config names.
    named: Vec<String>,
    additions: Additions,
}

/// Compiled protos.
pub struct Protos {
    pub pool: DescriptorPool,
    pub comments: Comments,
    failures: Failures,
}

#[cfg(test)]
impl From<DescriptorPool> for Protos {
    fn from(pool: DescriptorPool) -> Self {
        Self { pool, comments: Comments::default(), failures: Failures::default() }
    }
}

impl Protos {
    /// Fails if a file that did not compile declares one of `names`, or has methods for it.
    pub fn require(&self, names: &[String]) -> Result<(), Diagnostics> {
        self.failures.mistakes(|file| names.iter().any(|name| file.declares(name) || file.serves(name))).or(())
    }

    /// The compiler lets these through, and prost-reflect panics when it meets one.
    fn check_map_entries(&self) -> Result<(), Diagnostic> {
        let mut entries = self.pool.all_messages().filter(prost_reflect::MessageDescriptor::is_map_entry);
        entries.find(|entry| entry.get_field(1).is_none() || entry.get_field(2).is_none()).map_or(Ok(()), |entry| {
            let cause = format!("{} is marked as a map's entry, and lacks a key or a value", entry.full_name());
            Err(self.comments.place_of(&entry).says(cause, "declare the field as `map<KEY, VALUE>`"))
        })
    }

    /// The mistakes in the files that were left out.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.failures.warnings()
    }

    /// The same as errors, for when something else fails, perhaps for lack of those files.
    pub(crate) fn mistakes(&self) -> Diagnostics {
        self.failures.mistakes(|_| true)
    }
}

impl ProtoSources {
    pub fn locate(config: &Config) -> Result<Self, Diagnostics> {
        Self::locate_with(config, &BTreeMap::new())
    }

    /// The same, with descriptor sets that are not written yet, by their paths.
    pub(crate) fn locate_with(config: &Config, unwritten: &BTreeMap<String, Vec<u8>>) -> Result<Self, Diagnostics> {
        let mut errors = Diagnostics::default();
        let Located { files, index, buf_dependencies } = Located::new(config, unwritten, &mut errors);
        let setting = &config.project.protos.googleapis;
        let is_wanted = matches!(setting, Some(Switch::Flag(true) | Switch::Set(GoogleapisUse::Imports)));
        let fetched = is_wanted.then(googleapis::locate).transpose().map_err(|error| {
            let remedy = "install Node.js and check its registry, or put a copy of googleapis in `protos.paths`";
            config
                .layer
                .place(&["protos", "googleapis"])
                .says(format!("Google's protos cannot be had: {error}"), remedy)
        });
        let (googleapis, google) = errors.keep(fetched).flatten().unzip();
        let additions = Additions::of(config);
        errors.or(Self {
            files: Rc::new(files),
            buf_dependencies: buf::Dependencies::new(buf_dependencies),
            googleapis,
            own: index,
            google: google.unwrap_or_default(),
            lists_google: *setting == Some(Switch::Flag(true)),
            named: config.messages().map(String::as_str).chain(additions.methods()).map(str::to_owned).collect(),
            additions,
        })
    }

    pub fn packages(&self) -> BTreeSet<&str> {
        self.own.keys().chain(self.google.keys()).map(String::as_str).collect()
    }

    /// The packages that `list` and `add --all` look at. An API of the user's that has no stable version yet counts.
    pub fn newest_stable(&self) -> Vec<String> {
        // Beside another API, Google's files are what that API imports.
        let has_own_api = || self.own_files().any(|file| self.files.outline(file).has_methods());
        let listed: Vec<_> = match () {
            () if self.lists_google => self.packages().into_iter().collect(),
            () if has_own_api() => self.own_packages().collect(),
            () => self.own.keys().map(String::as_str).collect(),
        };
        let stable = index::newest_stable(listed.into_iter().filter(|package| !is_support(package)));
        let api = |package: &str| package.split('.').filter(|s| !crate::naming::is_version(s)).collect::<String>();
        let unreleased = self.own_packages().filter(|package| !stable.iter().any(|other| api(other) == api(package)));
        unreleased.map(str::to_owned).collect::<Vec<_>>().into_iter().chain(stable).collect()
    }

    /// The package that a message of this name would be in.
    pub fn package_of<'a>(&self, message: &'a str) -> Option<&'a str> {
        let prefixes = message.rmatch_indices('.').map(|(end, _)| &message[..end]);
        prefixes.into_iter().find(|prefix| self.own.contains_key(*prefix) || self.google.contains_key(*prefix))
    }

    /// The packages that are the user's, and no copies of what those import.
    fn own_packages(&self) -> impl Iterator<Item = &str> {
        self.own.keys().map(String::as_str).filter(|package| !package.starts_with("google.") && !is_support(package))
    }

    fn own_files(&self) -> impl Iterator<Item = &String> {
        self.own_packages().flat_map(|package| &self.own[package])
    }

    /// Compiles `packages`, and all of the user's own, since a kind's methods may lie in any. A file that does not
    /// compile is left out, unless the config needs it or no API remains without it.
    pub fn compile<'a>(&'a self, packages: impl IntoIterator<Item = &'a str>) -> Result<Protos, Diagnostics> {
        let of_methods = self.additions.methods().filter_map(|method| self.package_of(method));
        let packages: BTreeSet<_> = self.own_packages().chain(packages).chain(of_methods).collect();
        let files = packages.iter().filter_map(|package| self.own.get(*package).or(self.google.get(*package)));
        let (mut compiler, mut sound, mut failures) = (self.compiler(), Vec::new(), Failures::default());
        for file in files.flatten() {
            match compiler.open_file(file) {
                Ok(_) => sound.push(file),
                Err(error) => failures.0.push(self.failure(file, &error)),
            }
        }
        if !failures.0.is_empty() {
            // prost-reflect does not take back the extensions of a file that failed.
            compiler = self.compiler();
            for file in &sound {
                compiler.open_file(file).map_err(|error| self.explain(file, &error))?;
            }
        }
        let protos = Protos { pool: compiler.descriptor_pool(), comments: Comments::default(), failures };
        protos.require(&self.named)?;
        protos.check_map_entries()?;
        if self.named.is_empty() && !protos.pool.services().any(|service| packages.contains(service.package_name())) {
            protos.failures.mistakes(|file| sound.is_empty() || file.has_methods()).or(())?;
        }
        Ok(protos)
    }

    fn compiler(&self) -> protox::Compiler {
        let mut chain = ChainFileResolver::new();
        chain.add(GoogleFileResolver::new());
        chain.add(Shared(self.files.clone()));
        self.googleapis.iter().for_each(|folder| chain.add(IncludeFileResolver::new(folder.clone())));
        chain.add(BuiltIn);
        chain.add(self.buf_dependencies.clone());
        protox::Compiler::with_file_resolver(Dropping(self.additions.around(chain)))
    }

    fn failure(&self, file: &str, error: &protox::Error) -> Failure {
        let mut why = self.files.refusal.take().unwrap_or_else(|| self.explain(file, error));
        if error.is_file_not_found() {
            why.remedy = self.remedy_for_import(&why.cause).unwrap_or(why.remedy);
        }
        Failure { outline: self.files.outline(file), why, lacks_import: error.is_file_not_found() }
    }

    /// Where a missing import may be, if anything suggests it.
    fn remedy_for_import(&self, cause: &str) -> Option<String> {
        // protox tells the name only in its message.
        let import = format!("/{}", cause.split('\'').nth(1)?);
        let deeper = self.own.values().flatten().find_map(|file| Some((file, file.strip_suffix(&import)?)));
        if let Some((file, prefix)) = deeper
            && let Some(folder) = self.files.folders.iter().find(|folder| folder.join(file).exists())
        {
            let folder = self.files.shown(&folder.join(prefix));
            return Some(format!("it lies in `{folder}`: name that folder in `protos.paths`, or with --proto-path"));
        }
        let trouble = self.buf_dependencies.trouble()?;
        Some(format!("it may be in a dependency, but {trouble}; mend that, or add a copy's folder to `protos.imports`"))
    }

    fn explain(&self, opened: &str, error: &protox::Error) -> Diagnostic {
        let (name, labels) = (error.file().unwrap_or(opened), spans::labels(error));
        // Of two declarations that clash, the later is the mistake.
        let line = labels.iter().map(|label| label.line).max();
        let path = self.files.folders.iter().map(|folder| folder.join(name)).find(|path| path.exists());
        let file = path.map_or(name.to_owned(), |path| self.files.shown(&path));
        let remedy = if error.is_file_not_found() {
            "correct the import, or add its folder to `protos.imports` in krmgen.yaml; `protos.googleapis: imports` adds Google's"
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
