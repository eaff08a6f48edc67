//! How the API server and its clients know each other.

use std::fs;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Error;
use crate::error::Doing;
use crate::process::Folder;
use crate::tls::Certificates;

pub(super) struct Access {
    pub(super) port: u16,
    pub(super) certificates: Certificates,
    pub(super) token_file: PathBuf,
    pub(super) kubeconfig: PathBuf,
    pub(super) folder: Folder,
    /// The entry for this cluster in a kubeconfig.
    cluster: Value,
    config: Config,
}

impl Access {
    pub(super) async fn new(port: u16) -> Result<Self, Error> {
        let (folder, certificates) = (Folder::new()?, Certificates::generate()?);
        let authority = fs::read(certificates.ca_file()).doing("read the authority's certificate")?;
        // Other users of this machine can reach the port, so the token comes from a secret.
        let key = fs::read(certificates.key_file()).doing("read the server's key")?;
        let token = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(key));
        let token_file = folder.write("tokens.csv", &format!("{token},admin,admin,system:masters\n"))?;
        let cluster = json!({
            "server": format!("https://127.0.0.1:{port}"),
            "certificate-authority-data": BASE64_STANDARD.encode(authority),
        });
        let kubeconfig = folder.write("kubeconfig", &kubeconfig(&cluster, "admin", &token.into()))?;

        let unusable = |error: KubeconfigError| Error::Kubeconfig(Box::new(error));
        let parsed = Kubeconfig::read_from(&kubeconfig).map_err(unusable)?;
        let mut config =
            Config::from_custom_kubeconfig(parsed, &KubeConfigOptions::default()).await.map_err(unusable)?;
        config.proxy_url = None;
        Ok(Self { port, certificates, token_file, kubeconfig, folder, cluster, config })
    }

    pub(super) fn kubeconfig_for(&self, user: &str, token: &Value) -> Result<PathBuf, Error> {
        self.folder.write(&format!("kubeconfig-{user}"), &kubeconfig(&self.cluster, user, token))
    }

    pub(super) fn client(&self) -> Result<Client, Error> {
        Client::try_from(self.config.clone()).doing("make a Kubernetes client")
    }
}

fn kubeconfig(cluster: &Value, user: &str, token: &Value) -> String {
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "krmgen", "cluster": cluster}],
        "users": [{"name": user, "user": {"token": token}}],
        "contexts": [{"name": "krmgen", "context": {"cluster": "krmgen", "user": user, "namespace": "default"}}],
        "current-context": "krmgen",
    });
    format!("{kubeconfig:#}\n")
}
