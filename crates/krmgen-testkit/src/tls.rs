//! What tests of secured endpoints need: certificates for loopback, and a token endpoint.

use std::path::PathBuf;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair};

use crate::Error;
use crate::process::Folder;
pub use crate::token_stub::TokenStub;

/// A new authority, and its certificate for `127.0.0.1` and `localhost`, as PEM files in a temporary folder.
pub struct Certificates {
    folder: Folder,
}

impl Certificates {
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
        Ok(Self { folder })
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
