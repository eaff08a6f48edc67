//! Credentials that lie in files. Each is read for every call, so that it can rotate.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use http::{HeaderName, HeaderValue};

use crate::cloud::transport::per_service::{PerService, split_service};
use crate::cloud::transport::{Error, headers};

/// For each header, the file that holds its value.
pub(super) type HeaderFiles = HashMap<HeaderName, PerService<PathBuf>>;

/// Reads the values of `--header`.
pub(super) fn header_files(flags: &[String]) -> Result<HeaderFiles, Error> {
    let mut files = HeaderFiles::new();
    for flag in flags {
        let (name, path) = flag.split_once("=@").filter(|(_, path)| !path.is_empty()).ok_or(Error::HeaderForm)?;
        let (service, name) = split_service(name, ':');
        let name = headers::name(name)?;
        files.entry(name.clone()).or_default().insert(&format!("--header {name}"), service, path.into())?;
    }
    Ok(files)
}

/// The text of a file, without what editors and `echo` put around it.
pub(super) async fn read(path: &Path) -> io::Result<String> {
    Ok(tokio::fs::read_to_string(path).await?.trim_start_matches('\u{feff}').trim().to_owned())
}

pub(super) async fn header(name: &HeaderName, path: &Path) -> Result<HeaderValue, String> {
    let file = path.display();
    let text = read(path).await;
    let text =
        text.map_err(|cause| format!("cannot read {file} for the header {name}: {cause}; put its value there"))?;
    let value = headers::value(&text, true).filter(|_| !text.is_empty());
    value.ok_or_else(|| format!("{file} must hold the value of the header {name}, as one line of ASCII"))
}

pub(super) async fn token(path: &Path) -> Result<HeaderValue, String> {
    let file = path.display();
    let token = read(path).await.map_err(|cause| {
        format!("cannot read the token file {file}: {cause}; put a token there, or pass other --credentials")
    })?;
    bearer(&token).ok_or_else(|| format!("the token file {file} must hold one token and nothing else"))
}

/// The value of `authorization`. None unless the text is one token.
pub(super) fn bearer(token: &str) -> Option<HeaderValue> {
    headers::value(&format!("Bearer {token}"), true).filter(|_| !token.is_empty() && !token.contains(' '))
}
