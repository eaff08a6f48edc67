//! What ends a command.

use std::io;

use crate::catalog::LoadError;
use crate::cloud::transport;
use crate::k8s::{ClusterError, Deposed};

/// As `kubectl diff` has it, and clap for bad arguments.
pub const FAILED: u8 = 2;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    #[error(transparent)]
    Connection(#[from] transport::Error),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error("the tenant {namespace}: {cause}")]
    Tenant { namespace: String, cause: transport::Error },
    #[error(transparent)]
    Deposed(#[from] Deposed),
    /// Each with its file and line.
    #[error("{}", .0.join("\nerror: "))]
    Input(Vec<String>),
    #[error("cannot use {}: {cause}; build the image with `krmgen image`, which puts the CRDs there", file.display())]
    CrdFile { file: std::path::PathBuf, cause: String },
    #[error(
        "nothing was applied, since another tool or release installed {}; set crds.install=false to use those CRDs as they are",
        crate::inquiry::some_of(.0)
    )]
    ForeignCrds(Vec<String>),
    #[error("the API server does not serve {0}; `kubectl describe crd {0}` says why")]
    CrdNotServed(String),
    #[error("cannot listen on {address}: {cause}; give --listen another address")]
    Listen { address: std::net::SocketAddr, cause: io::Error },
    #[error("cannot open the journal {}: {cause}; give --journal another file", path.display())]
    Journal { path: std::path::PathBuf, cause: io::Error },
    #[error("cannot start: {0}")]
    Start(io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}
