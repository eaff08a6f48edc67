//! Starts each server of the control plane, and waits until it works.

use std::net::{Ipv4Addr, TcpListener};
use std::time::Duration;

use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::api::rbac::v1::ClusterRole;
use kube::Api;

use super::access::Access;
use super::programs::{API_SERVER, CONTROLLER_MANAGER, ETCD, Programs};
use crate::Error;
use crate::error::Doing;
use crate::process::{Folder, Launch, Process};
use crate::wait::Wait;

/// The name of etcd's folder.
pub(super) const DATA: &str = "etcd";
const PORT_ATTEMPTS: usize = 5;
/// Whoever won a race for the port may never answer.
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);

/// Another process may take it before the server does: see [`retrying_ports`].
pub(super) fn free_port() -> Result<u16, Error> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
    Ok(address.doing("find a free port")?.port())
}

pub(super) async fn retrying_ports<T, F: Future<Output = Result<T, Error>>>(start: impl Fn() -> F) -> Result<T, Error> {
    for _ in 1..PORT_ATTEMPTS {
        match start().await {
            Err(Error::Exited { log, .. }) if log.contains("address already in use") => {}
            outcome => return outcome,
        }
    }
    start().await
}

pub(super) struct Etcd {
    process: Process,
    url: String,
}

impl Etcd {
    pub(super) async fn start(programs: &Programs, folder: &Folder) -> Result<Self, Error> {
        let url = format!("http://127.0.0.1:{}", free_port()?);
        let mut process = Launch::new(&programs.path(ETCD))
            .flag("--data-dir", folder.join(DATA))
            .flag("--listen-client-urls", &url)
            .flag("--advertise-client-urls", &url)
            .flag("--listen-peer-urls", "http://127.0.0.1:0")
            .args(["--unsafe-no-fsync"])
            .log_to(folder.join("etcd.log"))?
            .ending_before(&folder.watcher)?
            .spawn()?;
        // An answer on the port could be another etcd's.
        process.wait_for_log("ready to serve client requests").await?;
        Ok(Self { process, url })
    }

    pub(super) async fn stop(&mut self) -> Result<(), Error> {
        self.process.end_with("TERM").await.map(drop)
    }
}

pub(super) async fn api_server(programs: &Programs, access: &Access, etcd: &Etcd) -> Result<Process, Error> {
    let (certificate, key) = (access.certificates.certificate_file(), access.certificates.key_file());
    let process = Launch::new(&programs.path(API_SERVER))
        .flag("--etcd-servers", &etcd.url)
        .flag("--bind-address", "127.0.0.1")
        .flag("--advertise-address", "127.0.0.1")
        .flag("--secure-port", access.port.to_string())
        .flag("--endpoint-reconciler-type", "none")
        .flag("--cert-dir", access.folder.join("certificates"))
        .flag("--tls-cert-file", &certificate)
        .flag("--tls-private-key-file", &key)
        .flag("--token-auth-file", &access.token_file)
        .flag("--authorization-mode", "RBAC")
        .flag("--service-account-issuer", "https://127.0.0.1")
        .flag("--service-account-key-file", &certificate)
        .flag("--service-account-signing-key-file", &key)
        .flag("--service-cluster-ip-range", "10.0.0.0/24")
        // Nothing makes the default service accounts that it would ask of pods.
        .flag("--disable-admission-plugins", "ServiceAccount")
        // Streaming lists fail on an older etcd.
        .flag("--feature-gates", "WatchList=false")
        .log_to(access.folder.join("kube-apiserver.log"))?
        .ending_before(&etcd.process.watcher)?
        .spawn()?;
    let client = access.client()?;
    let namespaces = Api::<Namespace>::all(client.clone());
    ready(process, API_SERVER, || async {
        let Ok(readyz) = http::Request::get("/readyz").body(Vec::new()) else { return false };
        client.request_text(readyz).await.is_ok() && namespaces.get("default").await.is_ok()
    })
    .await
}

pub(super) async fn controller_manager(programs: &Programs, access: &Access) -> Result<Process, Error> {
    let process = Launch::new(&programs.path(CONTROLLER_MANAGER))
        .flag("--kubeconfig", &access.kubeconfig)
        .flag("--controllers", "garbage-collector-controller,namespace-controller,clusterrole-aggregation-controller")
        .args(["--leader-elect=false", "--secure-port=0"])
        .log_to(access.folder.join("kube-controller-manager.log"))?
        .ending_before(&access.folder.watcher)?
        .spawn()?;
    // This role has no rules until a controller gathers them.
    let roles = Api::<ClusterRole>::all(access.client()?);
    ready(process, CONTROLLER_MANAGER, || async {
        roles.get("view").await.is_ok_and(|role| role.rules.is_some_and(|rules| !rules.is_empty()))
    })
    .await
}

async fn ready<F: Future<Output = bool>>(
    mut process: Process,
    name: &str,
    probe: impl Fn() -> F,
) -> Result<Process, Error> {
    let wait = Wait::new(format!("{name} to be ready"));
    while tokio::time::timeout(PROBE_TIMEOUT, probe()).await != Ok(true) {
        process.ensure_running()?;
        wait.again(|| process.log_tail()).await?;
    }
    Ok(process)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::cluster::programs::ESSENTIAL;

    #[tokio::test]
    async fn a_lost_race_for_a_port_is_tried_again() {
        let programs = Programs::of_control_plane(&ESSENTIAL).await.unwrap();
        let rival = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let attempts = AtomicUsize::new(0);
        retrying_ports(|| async {
            let first = attempts.fetch_add(1, Ordering::SeqCst) == 0;
            let access = Access::new(if first { rival.local_addr().unwrap().port() } else { free_port()? }).await?;
            let etcd = Etcd::start(&programs, &access.folder).await?;
            api_server(&programs, &access, &etcd).await.map(drop)
        })
        .await
        .unwrap();
        assert!(attempts.into_inner() > 1);
    }
}
