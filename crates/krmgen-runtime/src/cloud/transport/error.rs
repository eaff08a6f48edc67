//! Why no call can be made.

use std::io;
use std::path::PathBuf;

/// Settings or a name with which no call can be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("--endpoint must be https://HOST[:PORT] or http://HOST[:PORT], with no user, path or query")]
    EndpointUrl,
    #[error("the service has no host: pass --endpoint, or set its endpoint in service.yaml")]
    NoHost,
    #[error("the service's host {host:?} is not HOST or HOST:PORT: correct it in service.yaml")]
    Host { host: String },
    #[error(
        "the {variable} {value:?} cannot be part of a host name: it must be 1 to 63 letters, digits and inner hyphens"
    )]
    HostLabel { variable: String, value: String },
    #[error("credentials never go to a plain-text endpoint: use an https:// endpoint, or --credentials none")]
    PlainTextCredentials,
    #[error("--ca-file has no effect on a plain-text endpoint: use an https:// endpoint, or drop --ca-file")]
    PlainTextCaFile,
    #[error("impersonating a service account needs --credentials google and an https:// endpoint")]
    ImpersonationWithoutGoogle,
    #[error("--quota-project {project:?} is not a project id or number")]
    QuotaProject { project: String },
    #[error("cannot read --ca-file {}: {cause}", path.display())]
    ReadCaFile { path: PathBuf, cause: io::Error },
    #[error("--ca-file {} holds no PEM certificate", path.display())]
    NoCertificate { path: PathBuf },
    #[error("{0}")]
    Confined(String),
}
