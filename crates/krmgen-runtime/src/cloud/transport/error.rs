//! Why no call can be made.

use std::io;
use std::path::PathBuf;

/// Settings or a name with which no call can be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(
        "--endpoint must be https://HOST[:PORT] or http://HOST[:PORT], with no user, path or query, and may follow SERVICE="
    )]
    EndpointUrl,
    #[error("{flag} names the service {service:?}, which is not built in; the services are {known}")]
    UnknownService { flag: &'static str, service: String, known: String },
    #[error("{flag} is given twice for {service}: keep one")]
    Repeated { flag: String, service: String },
    #[error("--credentials must be google, token-file:PATH, oauth2 or none, and may follow SERVICE=")]
    CredentialSource,
    #[error("--header must be NAME=@FILE or SERVICE:NAME=@FILE: put the value in a file")]
    HeaderForm,
    #[error("a header's name must be made of letters, digits, `-`, `_` and `.`")]
    HeaderName,
    #[error("the header {name} belongs to the transport: choose another name")]
    ReservedHeader { name: String },
    #[error("a header file and a bearer token would both set `authorization`: drop one, or give each its own SERVICE")]
    TwoAuthorizations,
    #[error("--credentials oauth2 needs --oauth2-token-url, --oauth2-client-id and --oauth2-client-secret-file")]
    OAuth2Incomplete,
    #[error("the --oauth2 flags have no effect: add --credentials oauth2, or --credentials SERVICE=oauth2")]
    OAuth2Unused,
    #[error("--oauth2-token-url must be an https:// URL with no user or password")]
    TokenUrl,
    #[error(
        "the namespace's identity has nothing for this service, and the manager's is never used in its place: give the tenant `headerFiles` or `clientCert`, or pass --credentials SERVICE=google"
    )]
    NoTenantCredentials,
    #[error("the service has no host: pass --endpoint, or set its endpoint in service.yaml")]
    NoHost,
    #[error("the service's host {host:?} is not HOST or HOST:PORT: correct it in service.yaml")]
    Host { host: String },
    #[error(
        "the {variable} {value:?} cannot be part of a host name: it must be 1 to 63 letters, digits and inner hyphens"
    )]
    HostLabel { variable: String, value: String },
    #[error(
        "credentials never go to a plain-text endpoint: use an https:// endpoint, or --credentials none and no --header or --client-cert; SERVICE= and SERVICE: keep credentials to one service"
    )]
    PlainTextCredentials,
    #[error("--ca-file has no effect on a plain-text endpoint: use an https:// endpoint, or drop --ca-file")]
    PlainTextCaFile,
    #[error("impersonating a service account needs --credentials google and an https:// endpoint")]
    ImpersonationWithoutGoogle,
    #[error("--quota-project {project:?} is not a project id or number")]
    QuotaProject { project: String },
    #[error("cannot read {what} {}: {cause}", path.display())]
    ReadTlsFile { what: &'static str, path: PathBuf, cause: io::Error },
    #[error("{what} {} holds no PEM certificate, or a damaged one", path.display())]
    NoCertificate { what: &'static str, path: PathBuf },
    #[error("the client key {} holds no PEM private key; one with a passphrase must be decrypted first", path.display())]
    NoKey { path: PathBuf },
    #[error("the client certificate {} cannot be used with the key {}: {cause}; give a certificate and its own key", certificate.display(), key.display())]
    KeyMismatch { certificate: PathBuf, key: PathBuf, cause: rustls::Error },
    #[error("{0}")]
    Confined(String),
}
