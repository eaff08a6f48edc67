//! Gets the programs of the control plane and Helm: from the folder in `KUBEBUILDER_ASSETS` if that is set, else from
//! conda-forge, through a cache.

use std::env;
use std::fs::{self, File, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::Error;
use crate::error::Doing;
use crate::process::{Folder, Launch};
use crate::wait::INTERVAL;

pub(super) const ETCD: &str = "etcd";
pub(super) const API_SERVER: &str = "kube-apiserver";
pub(super) const KUBECTL: &str = "kubectl";
pub(super) const CONTROLLER_MANAGER: &str = "kube-controller-manager";
const HELM: &str = "helm";
pub(super) const ESSENTIAL: [&str; 3] = [ETCD, API_SERVER, KUBECTL];
pub(super) const ALL: [&str; 4] = [ETCD, API_SERVER, KUBECTL, CONTROLLER_MANAGER];

const KUBERNETES: Packages =
    Packages { folder: "kubernetes-1.34", specs: &["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"] };
const HELM_4: Packages = Packages { folder: "helm-4", specs: &["kubernetes-helm=4"] };

/// The minor version of Kubernetes whose types the clients are built with: k8s-openapi's `earliest`.
const OLDEST_MINOR: u32 = 33;

/// Marks an installation that was not interrupted.
const COMPLETE: &str = ".complete";

/// A folder that has the programs that were asked for.
#[derive(Debug)]
pub(super) struct Programs(PathBuf);

impl Programs {
    /// `names` must include the API server.
    pub(super) async fn of_control_plane(names: &[&str]) -> Result<Self, Error> {
        let programs = Source::from_environment()?.get(&KUBERNETES, names).await?;
        let api_server = programs.path(API_SERVER);
        let output = Command::new(&api_server).arg("--version").output();
        let output = output.doing(format!("run {}", api_server.display()))?;
        check_version(api_server, &String::from_utf8_lossy(&output.stdout))?;
        Ok(programs)
    }

    pub(super) async fn helm() -> Result<PathBuf, Error> {
        Ok(Source::from_environment()?.get(&HELM_4, &[HELM]).await?.path(HELM))
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }
}

/// `printed` is such as `Kubernetes v1.34.3`.
fn check_version(program: PathBuf, printed: &str) -> Result<(), Error> {
    let minor = printed.strip_prefix("Kubernetes v1.").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
    if minor.is_some_and(|minor| minor >= OLDEST_MINOR) {
        return Ok(());
    }
    Err(Error::Version { program, found: printed.trim().to_owned(), oldest_minor: OLDEST_MINOR })
}

/// Packages of conda-forge, and their folder in the cache.
struct Packages {
    folder: &'static str,
    specs: &'static [&'static str],
}

enum Source {
    /// The user's own folder.
    Assets(PathBuf),
    /// `client` is micromamba, mamba or conda, which take the same arguments. A full cache needs none.
    CondaForge { cache: PathBuf, client: Option<PathBuf> },
}

impl Source {
    fn from_environment() -> Result<Self, Error> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        if let Some(folder) = variable("KUBEBUILDER_ASSETS") {
            return Ok(Self::Assets(folder));
        }
        let user_cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let cache = variable("KRMGEN_CACHE_DIR").or_else(|| Some(user_cache?.join("krmgen")));
        let path = env::var_os("PATH").unwrap_or_default();
        let on_path = |name| env::split_paths(&path).map(|folder| folder.join(name)).find(|file| is_executable(file));
        let client = ["micromamba", "mamba", "conda"].into_iter().find_map(on_path);
        Ok(Self::CondaForge { cache: cache.ok_or(Error::NoCacheFolder)?, client })
    }

    async fn get(&self, packages: &Packages, names: &[&str]) -> Result<Programs, Error> {
        let (folder, remedy) = match self {
            Self::Assets(folder) => (folder.clone(), "add it, or unset KUBEBUILDER_ASSETS to use conda-forge's"),
            Self::CondaForge { cache, client } => {
                let prefix = install(packages, &cache.join(packages.folder), client.as_deref()).await?;
                (prefix.join("bin"), "remove the folder above that one, to have it installed again")
            }
        };
        let folder = path::absolute(&folder).doing(format!("find {}", folder.display()))?;
        match names.iter().find(|name| !is_executable(&folder.join(name))) {
            Some(&program) => Err(Error::NoProgram { program: program.to_owned(), folder, remedy }),
            None => Ok(Programs(folder)),
        }
    }
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// Returns the prefix that the packages are installed in.
async fn install(packages: &Packages, folder: &Path, client: Option<&Path>) -> Result<PathBuf, Error> {
    let prefix = folder.join("conda-forge");
    if prefix.join(COMPLETE).exists() {
        return Ok(prefix);
    }
    let specs = packages.specs.join(", ");
    let client = client.ok_or_else(|| Error::NoConda { packages: specs.clone() })?;
    let _lock = lock(folder).await?;
    // Whoever held the lock before may have done it.
    if prefix.join(COMPLETE).exists() {
        return Ok(prefix);
    }
    if prefix.exists() {
        fs::remove_dir_all(&prefix).doing(format!("remove {}", prefix.display()))?;
    }
    eprintln!("Installing {specs} into {}. This happens once.", prefix.display());
    let scratch = Folder::new()?;
    let create = Launch::new(client)
        .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"])
        .flag("--prefix", &prefix)
        .args(packages.specs);
    create.log_to(scratch.join("log"))?.ending_before(&scratch.watcher)?.spawn()?.success().await?;
    fs::write(prefix.join(COMPLETE), "").doing(format!("write in {}", prefix.display()))?;
    Ok(prefix)
}

async fn lock(folder: &Path) -> Result<File, Error> {
    let action = format!("lock {}", folder.display());
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock"))).doing(&action)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(INTERVAL).await,
            Err(TryLockError::Error(error)) => return Err(error).doing(action),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Installs the essential programs in its prefix, and notes each run beside itself.
    const CONDA: &str = r#"echo run >>"$0.runs"; mkdir -p "$8/bin"; cd "$8/bin"
touch etcd kube-apiserver kubectl; chmod +x *"#;

    /// A shell writes the script, since a file that this process has had open for writing may be too busy to run.
    fn conda_forge(cache: &Path, script: &str) -> Source {
        let client = cache.join("conda");
        let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
        assert!(Command::new("/bin/sh").args(["-c", write]).arg(&client).arg(script).status().unwrap().success());
        Source::CondaForge { cache: cache.to_owned(), client: Some(client) }
    }

    fn without_client(cache: &Path) -> Source {
        Source::CondaForge { cache: cache.to_owned(), client: None }
    }

    #[tokio::test]
    async fn rivals_install_once_and_the_cache_then_serves_alone() {
        let cache = tempfile::tempdir().unwrap();
        let online = conda_forge(cache.path(), CONDA);
        let (first, second) = tokio::join!(online.get(&KUBERNETES, &ESSENTIAL), online.get(&KUBERNETES, &ESSENTIAL));
        let later = without_client(cache.path()).get(&KUBERNETES, &ESSENTIAL).await;
        for programs in [first, second, later] {
            assert_eq!(programs.unwrap().path(ETCD), cache.path().join("kubernetes-1.34/conda-forge/bin/etcd"));
        }
        assert_eq!(fs::read_to_string(cache.path().join("conda.runs")).unwrap(), "run\n");
    }

    #[tokio::test]
    async fn a_failed_installation_is_not_used_and_is_tried_again() {
        let cache = tempfile::tempdir().unwrap();
        let failing = conda_forge(cache.path(), &format!("{CONDA}; echo no network; exit 1"));
        let error = failing.get(&KUBERNETES, &ESSENTIAL).await.unwrap_err().to_string();
        assert!(error.contains("no network"), "{error}");
        let error = without_client(cache.path()).get(&KUBERNETES, &ESSENTIAL).await.unwrap_err().to_string();
        assert!(error.contains("micromamba") && error.contains("KUBEBUILDER_ASSETS"), "{error}");
        conda_forge(cache.path(), CONDA).get(&KUBERNETES, &ESSENTIAL).await.unwrap();
    }

    #[tokio::test]
    async fn the_users_own_folder_must_have_every_program() {
        let cache = tempfile::tempdir().unwrap();
        let assets = Source::Assets(conda_forge(cache.path(), CONDA).get(&KUBERNETES, &ESSENTIAL).await.unwrap().0);
        assets.get(&KUBERNETES, &ESSENTIAL).await.unwrap();
        let error = assets.get(&KUBERNETES, &ALL).await.unwrap_err().to_string();
        assert!(error.contains(CONTROLLER_MANAGER) && error.contains("KUBEBUILDER_ASSETS"), "{error}");
    }

    #[test]
    fn an_api_server_that_is_too_old_or_tells_no_version_is_refused() {
        let check = |printed| check_version(API_SERVER.into(), printed);
        check("Kubernetes v1.33.0\n").unwrap();
        check("Kubernetes v1.40.0-alpha.1\n").unwrap();
        for printed in ["Kubernetes v1.32.9", "Kubernetes v1.4.0", ""] {
            let error = check(printed).unwrap_err().to_string();
            assert!(error.contains(printed) && error.contains("1.33 or later"), "{error}");
        }
    }
}
