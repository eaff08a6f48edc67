//! Google's protos: fetched once through the user's npm, checked against the pin, and kept in the cache.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::Engine;
use serde::Deserialize;
use sha2::{Digest, Sha512};

use super::index::{self, Index};

const PIN: &str = include_str!("../../../../protos/googleapis.yaml");
const INDEX_FILE: &str = "packages.json";

#[derive(Deserialize)]
struct Pin {
    package: String,
    version: String,
    integrity: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no cache folder: neither KRMGEN_CACHE_DIR nor HOME is set")]
    NoCache,
    #[error("npm cannot be run: {0}")]
    NoNpm(std::io::Error),
    #[error("`npm pack {0}` failed: {1}")]
    Fetch(String, String),
    #[error("{0} does not have the pinned hash")]
    Hash(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("the pin or the cached index is damaged")]
    Damaged,
}

/// The include folder, and the files of each package in it.
pub fn locate() -> Result<(PathBuf, Index), Error> {
    let pin = krmgen_yaml::parse(PIN).ok().and_then(|mut documents| documents.pop());
    let pin: Pin = pin.and_then(|pin| serde_json::from_value(pin.value).ok()).ok_or(Error::Damaged)?;
    let cache = cache_folder().ok_or(Error::NoCache)?;
    let folder = cache.join(format!("{}-{}", pin.package, pin.version));
    if !folder.join(INDEX_FILE).exists() {
        fs::create_dir_all(&cache)?;
        let scratch = tempfile::tempdir_in(&cache)?;
        let unpacked = unpack(&fetch(&pin, scratch.path())?, scratch.path())?;
        // Another krmgen may have got there first, with the same files.
        if let Err(error) = fs::rename(unpacked, &folder)
            && !folder.join(INDEX_FILE).exists()
        {
            return Err(error.into());
        }
    }
    let index = serde_json::from_slice(&fs::read(folder.join(INDEX_FILE))?).map_err(|_| Error::Damaged)?;
    Ok((folder, index))
}

pub fn cache_folder() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    variable("KRMGEN_CACHE_DIR").or_else(|| Some(shared()?.join("krmgen")))
}

fn fetch(pin: &Pin, scratch: &Path) -> Result<PathBuf, Error> {
    let package = format!("{}@{}", pin.package, pin.version);
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.args(["pack", &package, "--ignore-scripts", "--loglevel=error"]).current_dir(scratch);
    let output = npm.output().map_err(Error::NoNpm)?;
    if !output.status.success() {
        return Err(Error::Fetch(package, String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    let archive = scratch.join(format!("{}-{}.tgz", pin.package, pin.version));
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha512::digest(fs::read(&archive)?));
    if pin.integrity == format!("sha512-{hash}") { Ok(archive) } else { Err(Error::Hash(package)) }
}

fn unpack(archive: &Path, scratch: &Path) -> Result<PathBuf, Error> {
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(File::open(archive)?)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        // protox has its own copies of `google/protobuf`, and cannot parse the package's. `build` repeats the rest.
        let left_out = path.starts_with("package/google/protobuf") || path.starts_with("package/build");
        if path.extension().is_some_and(|extension| extension == "proto") && !left_out {
            entry.unpack_in(scratch)?;
        }
    }
    let folder = scratch.join("package");
    fs::write(
        folder.join(INDEX_FILE),
        serde_json::to_vec(&index::scan(&folder, &index::Filter::default())?).map_err(|_| Error::Damaged)?,
    )?;
    Ok(folder)
}
