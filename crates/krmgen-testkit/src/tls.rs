//! What tests of secured endpoints need: certificates for loopback, and token endpoints.

use std::path::PathBuf;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair};

use crate::Error;
pub use crate::oauth2_stub::{OAuth2Stub, TokenRequest};
use crate::process::Folder;
pub use crate::token_stub::TokenStub;

/// A new authority, and its certificate for `127.0.0.1` and `localhost`, as PEM files in a temporary folder.
pub struct Certificates {
    folder: Folder,
    authority: CertifiedIssuer<'static, KeyPair>,
}

/// What a client presents in mutual TLS.
pub struct ClientCertificate {
    /// The certificate, for the file of `--client-cert`.
    pub certificate_pem: String,
    /// Its private key, for the file of `--client-key`.
    pub key_pem: String,
    /// As the mock records it for a call.
    pub der: Vec<u8>,
}

impl Certificates {
    /// Makes a new authority, and a certificate for loopback that it has signed.
    pub fn generate() -> Result<Self, Error> {
        let mut authority = CertificateParams::default();
        authority.distinguished_name.push(DnType::CommonName, "krmgen test authority");
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

        let mut server = CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()])?;
        server.distinguished_name.push(DnType::CommonName, "localhost");
        server.extended_key_usages.push(ExtendedKeyUsagePurpose::ServerAuth);
        let key = KeyPair::generate()?;

        let folder = Folder::new()?;
        folder.write("ca.pem", &authority.pem())?;
        folder.write("certificate.pem", &server.signed_by(&key, &authority)?.pem())?;
        folder.write("key.pem", &key.serialize_pem())?;
        Ok(Self { folder, authority })
    }

    /// Has the authority sign a new certificate for a client.
    pub fn client(&self, name: &str) -> Result<ClientCertificate, Error> {
        let mut client = CertificateParams::default();
        client.distinguished_name.push(DnType::CommonName, name);
        client.extended_key_usages.push(ExtendedKeyUsagePurpose::ClientAuth);
        let key = KeyPair::generate()?;
        let signed = client.signed_by(&key, &self.authority)?;
        Ok(ClientCertificate {
            certificate_pem: signed.pem(),
            key_pem: key.serialize_pem(),
            der: signed.der().to_vec(),
        })
    }

    /// What a mock serves TLS with.
    pub fn server(&self) -> krmgen_mock::Tls {
        krmgen_mock::Tls { cert: self.certificate_file(), key: self.key_file() }
    }

    /// What a client trusts.
    pub fn ca_file(&self) -> PathBuf {
        self.folder.join("ca.pem")
    }

    /// What the server presents.
    pub fn certificate_file(&self) -> PathBuf {
        self.folder.join("certificate.pem")
    }

    /// The server's private key.
    pub fn key_file(&self) -> PathBuf {
        self.folder.join("key.pem")
    }
}
