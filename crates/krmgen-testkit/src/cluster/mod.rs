//! A real etcd and kube-apiserver on loopback.

mod access;
mod account;
mod object;
mod programs;
mod servers;

use std::path::{Path, PathBuf};
use std::process::Command;

use access::Access;
pub use account::Account;
use kube::Client;
pub use object::Object;
use programs::Programs;
use serde_json::Value;

use crate::Error;
use crate::process::Process;

const BACKUP: &str = "etcd-backup";

/// A Kubernetes control plane with no nodes. It ends when this is dropped, or when this process does.
///
/// It belongs to no async runtime, so the tests of one binary can share it through a static.
pub struct Cluster {
    // These are dropped in this order.
    controller_manager: Option<Process>,
    api_server: Process,
    etcd: servers::Etcd,
    access: Access,
    programs: Programs,
    kubectl: PathBuf,
}

impl Cluster {
    /// Starts etcd and the API server, installing them first if need be.
    pub async fn start() -> Result<Self, Error> {
        Self::start_from(Programs::of_control_plane(&programs::ESSENTIAL).await?).await
    }

    /// Also starts kube-controller-manager, which collects garbage and finishes deleting namespaces.
    pub async fn start_with_controller_manager() -> Result<Self, Error> {
        let mut cluster = Self::start_from(Programs::of_control_plane(&programs::ALL).await?).await?;
        cluster.controller_manager = Some(servers::controller_manager(&cluster.programs, &cluster.access).await?);
        Ok(cluster)
    }

    async fn start_from(programs: Programs) -> Result<Self, Error> {
        let (access, etcd, api_server) = servers::retrying_ports(|| async {
            let access = Access::new(servers::free_port()?).await?;
            let etcd = servers::Etcd::start(&programs, &access.folder).await?;
            let api_server = servers::api_server(&programs, &access, &etcd).await?;
            Ok((access, etcd, api_server))
        })
        .await?;
        let kubectl = programs.path(programs::KUBECTL);
        Ok(Self { controller_manager: None, api_server, etcd, access, programs, kubectl })
    }

    /// Kills the API server, and starts it again on the same address with the same objects.
    pub async fn restart_api_server(&mut self) -> Result<(), Error> {
        self.api_server.end_with("KILL").await?;
        self.api_server =
            servers::retrying_ports(|| servers::api_server(&self.programs, &self.access, &self.etcd)).await?;
        Ok(())
    }

    /// Keeps a copy of all that etcd holds, for [`Self::restore`]. The API server is down meanwhile.
    pub async fn back_up(&mut self) -> Result<(), Error> {
        self.copy_data(servers::DATA, BACKUP).await
    }

    /// Sets etcd back to the last [`Self::back_up`], resource versions included.
    pub async fn restore(&mut self) -> Result<(), Error> {
        self.copy_data(BACKUP, servers::DATA).await
    }

    async fn copy_data(&mut self, from: &str, to: &str) -> Result<(), Error> {
        self.api_server.end_with("KILL").await?;
        self.etcd.stop().await?;
        self.access.folder.copy(from, to)?;
        self.etcd = servers::retrying_ports(|| servers::Etcd::start(&self.programs, &self.access.folder)).await?;
        self.restart_api_server().await
    }

    /// An administrator's kubeconfig. It names no other file, so it can be copied.
    pub fn kubeconfig(&self) -> &Path {
        &self.access.kubeconfig
    }

    /// An administrator's client, for the current async runtime.
    pub fn client(&self) -> Result<Client, Error> {
        self.access.client()
    }

    /// The kubectl that came with the control plane. [`Self::kubectl`] also points it at this cluster.
    pub fn kubectl_path(&self) -> &Path {
        &self.kubectl
    }

    /// A kubectl command for this cluster, which keeps its cache out of the user's home.
    pub fn kubectl(&self) -> Command {
        let mut kubectl = Command::new(self.kubectl_path());
        kubectl.env("KUBECONFIG", self.kubeconfig()).env("KUBECACHEDIR", self.access.folder.join("kubectl"));
        kubectl
    }

    /// A helm command for this cluster, with none of the user's settings. Installs Helm first if need be.
    pub async fn helm(&self) -> Result<Command, Error> {
        let mut helm = Command::new(Programs::helm().await?);
        // Some of these would name another cluster.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"HELM_")) {
            helm.env_remove(name);
        }
        for home in ["HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"] {
            helm.env(home, self.access.folder.join("helm"));
        }
        helm.env("KUBECONFIG", self.kubeconfig()).env("KUBECACHEDIR", self.access.folder.join("kubectl"));
        Ok(helm)
    }

    /// Applies the CRDs, and waits until their kinds are served.
    pub async fn install_crds(&self, crds: &[Value]) -> Result<(), Error> {
        object::install_crds(&self.client()?, crds).await
    }

    /// Applies each document on the server's side. One with no namespace goes to `default`.
    pub async fn apply(&self, yaml: &str) -> Result<Vec<Object>, Error> {
        let documents = krmgen_yaml::parse(yaml).map_err(|error| Error::Manifest { cause: error.to_string() })?;
        let client = self.client()?;
        let mut objects = Vec::new();
        for document in documents {
            objects.push(Object::apply(&client, &document.value).await?);
        }
        Ok(objects)
    }

    /// Applies one object, as [`Self::apply`] does.
    pub async fn apply_value(&self, manifest: &Value) -> Result<Object, Error> {
        Object::apply(&self.client()?, manifest).await
    }

    /// The object with the manifest's `apiVersion`, `kind`, name and namespace. It need not exist.
    pub async fn object(&self, manifest: &Value) -> Result<Object, Error> {
        Object::named_by(&self.client()?, manifest).await
    }
}
