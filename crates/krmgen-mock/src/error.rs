//! Why the mock cannot start, or cannot do what a test asks.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use krmgen_kind::NameError;

use crate::FaultsError;

/// Why the mock cannot start, or cannot do what a test asks.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot listen on {address}: {cause}; choose another address, or port 0 for any free one")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("cannot write the call log {}: {cause}", path.display())]
    CallLog { path: PathBuf, cause: io::Error },
    #[error("cannot read the token file {}: {cause}", path.display())]
    Token { path: PathBuf, cause: io::Error },
    #[error("cannot serve TLS with {}: {cause}; give a PEM certificate chain and its PEM key", path.display())]
    Tls { path: PathBuf, cause: String },
    #[error("cannot check clients with {}: {cause}; give the PEM certificates of their authorities", path.display())]
    ClientCa { path: PathBuf, cause: String },
    #[error("the descriptors of {kind} lack {symbol}; run `krmgen generate`")]
    Descriptors { kind: String, symbol: String },
    #[error(transparent)]
    Faults(#[from] FaultsError),
    #[error("a fault names the method {method:?}, which the mock does not serve; use a name such as {example}")]
    FaultMethod { method: String, example: String },
    #[error("the mock serves no kind {kind}")]
    UnknownKind { kind: String },
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("the mock holds no resource {name}")]
    NoResource { name: String },
    #[error("the JSON for {name} is not a {message}: {cause}")]
    Json { name: String, message: String, cause: serde_json::Error },
    #[error("the awaited calls did not come within {limit:?}; the latest were:\n{latest}")]
    Timeout { limit: Duration, latest: String },
}
