//! The server's side of TLS.

use std::path::Path;
use std::sync::Arc;

use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;

use crate::{Error, Tls};

impl Tls {
    /// Serves with these files. With `client_ca`, a client must present a certificate that one of those has signed.
    pub fn acceptor(&self, client_ca: Option<&Path>) -> Result<TlsAcceptor, Error> {
        let unusable = |path: &Path, cause: String| Error::Tls { path: path.to_owned(), cause };
        let chain = CertificateDer::pem_file_iter(&self.cert).and_then(Iterator::collect);
        let chain = chain.map_err(|error| unusable(&self.cert, error.to_string()))?;
        let key = PrivateKeyDer::from_pem_file(&self.key).map_err(|error| unusable(&self.key, error.to_string()))?;
        let clients = match client_ca {
            Some(path) => {
                verifier(path).map_err(|cause| Error::ClientCa { path: path.to_owned(), cause: cause.to_string() })?
            }
            None => WebPkiClientVerifier::no_client_auth(),
        };
        let mut config = ServerConfig::builder_with_provider(default_provider().into())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_client_cert_verifier(clients).with_single_cert(chain, key))
            .map_err(|error| unusable(&self.cert, error.to_string()))?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Arc::new(config).into())
    }
}

fn verifier(authorities: &Path) -> Result<Arc<dyn ClientCertVerifier>, Box<dyn std::error::Error>> {
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_file_iter(authorities)? {
        roots.add(certificate?)?;
    }
    Ok(WebPkiClientVerifier::builder_with_provider(roots.into(), default_provider().into()).build()?)
}
