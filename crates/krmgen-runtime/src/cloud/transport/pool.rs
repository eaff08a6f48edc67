//! Connections, which are replaced when the files that secure them change.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

use super::Error;
use super::connection::{ClientCertificate, Tls};
use super::grpc::GrpcClient;
use super::rest::RestClient;
use crate::lock;

const CA_FILE: &str = "--ca-file";
const CLIENT_CERTIFICATE: &str = "the client certificate";

/// The connections of both transports that are secured in one way.
pub struct Connections {
    pub tls: Tls,
    pub grpc: GrpcClient,
    pub rest: RestClient,
}

impl Connections {
    fn new(tls: Tls) -> Self {
        Self { tls, grpc: GrpcClient::default(), rest: RestClient::default() }
    }

    /// They trust nobody, so that they work on a machine that has no certificates.
    pub(super) fn plain_text() -> Self {
        Self::new(Tls { authorities: Some(Vec::new()), client: None })
    }
}

/// The PEM files that secure connections.
#[derive(PartialEq, Eq)]
pub(super) struct TlsFiles {
    pub authorities: Option<PathBuf>,
    /// A certificate chain and its key.
    pub client: Option<(PathBuf, PathBuf)>,
}

impl TlsFiles {
    fn read(&self) -> Result<Tls, Error> {
        let authorities = self.authorities.as_deref().map(|path| read(CA_FILE, path)).transpose()?;
        let client = match &self.client {
            Some((chain, key)) => {
                Some(ClientCertificate { chain: read(CLIENT_CERTIFICATE, chain)?, key: read("the client key", key)? })
            }
            None => None,
        };
        Ok(Tls { authorities, client })
    }

    /// The parser's errors are not shown, since they may quote a key.
    fn check(&self, tls: &Tls) -> Result<(), Error> {
        if let Some((path, pem)) = self.authorities.as_ref().zip(tls.authorities.as_ref()) {
            certificates(CA_FILE, path, pem)?;
        }
        if let Some(((certificate, key), pems)) = self.client.clone().zip(tls.client.as_ref()) {
            let chain = certificates(CLIENT_CERTIFICATE, &certificate, &pems.chain)?;
            let Ok(private) = PrivateKeyDer::from_pem_slice(&pems.key) else { return Err(Error::NoKey { path: key }) };
            CertifiedKey::from_der(chain, private, &default_provider()).map_err(|cause| Error::KeyMismatch {
                certificate,
                key,
                cause,
            })?;
        }
        Ok(())
    }
}

fn read(what: &'static str, path: &Path) -> Result<Vec<u8>, Error> {
    let pem = fs::read(path).map_err(|cause| Error::ReadTlsFile { what, path: path.to_owned(), cause })?;
    Ok(pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&pem).to_vec())
}

fn certificates(what: &'static str, path: &Path, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, Error> {
    let parsed: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
    parsed.ok().filter(|all| !all.is_empty()).ok_or_else(|| Error::NoCertificate { what, path: path.to_owned() })
}

/// The connections for what some files hold now.
pub(super) struct Pool {
    pub files: TlsFiles,
    state: Mutex<State>,
}

struct State {
    connections: Arc<Connections>,
    /// What was last found wrong with the files, so that it is logged once.
    complaint: Option<String>,
}

impl Pool {
    pub(super) fn new(files: TlsFiles) -> Result<Self, Error> {
        let tls = files.read()?;
        files.check(&tls)?;
        Ok(Self { files, state: Mutex::new(State { connections: Arc::new(Connections::new(tls)), complaint: None }) })
    }

    /// Once the files change, calls go over new connections, and the old ones close as their calls end. While the files
    /// cannot be used, as between the writes of a certificate and its key, the old ones serve on.
    pub(super) fn current(&self) -> Arc<Connections> {
        // The files are read under the lock, so that an older reading never replaces a newer one.
        let mut state = lock(&self.state);
        let renewed = self.files.read().and_then(|tls| {
            if tls != state.connections.tls {
                self.files.check(&tls)?;
                state.connections = Arc::new(Connections::new(tls));
                tracing::info!("the TLS files have changed, so calls go over new connections");
            }
            Ok(())
        });
        let complaint = renewed.err().map(|error| error.to_string());
        if let Some(cause) = complaint.as_ref().filter(|_| complaint != state.complaint) {
            tracing::warn!("keeping the last TLS files that could be used: {cause}");
        }
        state.complaint = complaint;
        Arc::clone(&state.connections)
    }
}
