//! The modules that a buf workspace depends on: exported by the user's `buf`, and kept in the cache.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;
use std::sync::LazyLock;

use protox::file::{File, FileResolver};
use regex::Regex;

use crate::protos::files::{OwnFiles, Shared};
use crate::protos::googleapis::cache_folder;

/// buf would take anything else for a flag, a path or a URL.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)^\w[\w.:-]*/\w[\w.-]*/\w[\w.-]*(:\w[\w./-]*)?$").expect("a valid pattern"));

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("`{0}` is not the name of a module")]
    Name(String),
    #[error("there is no cache folder: neither KRMGEN_CACHE_DIR nor HOME is set")]
    NoCache,
    #[error("`buf` cannot be run to fetch {0}: {1}")]
    NoBuf(String, std::io::Error),
    #[error("`buf export {0}` failed: {1}")]
    Export(String, String),
    #[error("the cache cannot be written: {0}")]
    Cache(#[from] std::io::Error),
}

/// Nothing is fetched until an import is found nowhere else.
#[derive(Clone, Default)]
pub struct Dependencies {
    references: Vec<String>,
    exports: Rc<OnceCell<Vec<Result<PathBuf, Error>>>>,
}

impl Dependencies {
    pub fn new(references: Vec<String>) -> Self {
        Self { references, exports: Rc::default() }
    }

    /// Why a dependency could not be had, if one was needed.
    pub fn trouble(&self) -> Option<String> {
        self.exports.get()?.iter().find_map(|export| Some(export.as_ref().err()?.to_string()))
    }
}

impl FileResolver for Dependencies {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let exports = self.exports.get_or_init(|| self.references.iter().map(|reference| export(reference)).collect());
        let folders = exports.iter().flatten().cloned().collect();
        Shared(Rc::new(OwnFiles { folders, ..OwnFiles::default() })).open_file(name)
    }
}

fn export(reference: &str) -> Result<PathBuf, Error> {
    if !REFERENCE.is_match(reference) {
        return Err(Error::Name(reference.to_owned()));
    }
    let cache = cache_folder().ok_or(Error::NoCache)?.join("buf");
    let folder = cache.join(reference.replace('/', "+").replace(':', "@"));
    if folder.exists() {
        return Ok(folder);
    }
    fs::create_dir_all(&cache)?;
    let scratch = tempfile::tempdir_in(&cache)?;
    let output = Command::new("buf").args(["export", reference, "--output", "files"]).current_dir(&scratch).output();
    let output = output.map_err(|error| Error::NoBuf(reference.to_owned(), error))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr).split_whitespace().collect::<Vec<_>>().join(" ");
        return Err(Error::Export(reference.to_owned(), said));
    }
    // Another krmgen may have got there first, with the same files.
    match fs::rename(scratch.path().join("files"), &folder) {
        Err(error) if !folder.exists() => Err(error.into()),
        _ => Ok(folder),
    }
}
