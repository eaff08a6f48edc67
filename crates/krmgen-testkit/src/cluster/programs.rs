//! Finds the programs of the control plane and Helm, and fills a cache with them when the machine has none.

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use super::install::{Installer, Release, VERSION};
use crate::Error;
use crate::error::Doing;
use crate::wait::INTERVAL;

pub(super) const ETCD: &str = "etcd";
pub(super) const API_SERVER: &str = "kube-apiserver";
pub(super) const KUBECTL: &str = "kubectl";
pub(super) const CONTROLLER_MANAGER: &str = "kube-controller-manager";
pub(super) const HELM: &str = "helm";
pub(super) const ESSENTIAL: [&str; 3] = [ETCD, API_SERVER, KUBECTL];
pub(super) const ALL: [&str; 4] = [ETCD, API_SERVER, KUBECTL, CONTROLLER_MANAGER];

const HELM_VERSION: &str = "4";

/// Marks an installation that was not interrupted.
const COMPLETE: &str = ".complete";

/// The programs that were asked for.
#[derive(Debug)]
pub(super) struct Programs(BTreeMap<&'static str, PathBuf>);

impl Programs {
    fn among(folders: &[PathBuf], names: &[&'static str]) -> Option<Self> {
        names.iter().map(|name| Some((*name, executable(folders, name)?))).collect::<Option<_>>().map(Self)
    }

    pub(super) fn path<'a>(&'a self, name: &'a str) -> &'a Path {
        self.0.get(name).map_or(Path::new(name), PathBuf::as_path)
    }
}

fn executable(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    let runs =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    path::absolute(folders.iter().map(|folder| folder.join(name)).find(runs)?).ok()
}

/// Where programs may come from.
pub(super) struct Search {
    folders: Vec<PathBuf>,
    cache: Option<PathBuf>,
    installers: Vec<Installer>,
}

impl Search {
    /// For the control plane.
    pub(super) fn from_environment() -> Self {
        let packages = [&format!("kubernetes-server={VERSION}"), &format!("kubernetes-client={VERSION}"), "etcd"];
        let mut search = Self::with_conda(&format!("kubernetes-{VERSION}"), &packages);
        let envtest = executable(&search.folders, "curl").zip(Release::for_this_platform());
        search.installers.extend(envtest.map(|(curl, release)| Installer::Envtest { curl, release }));
        search
    }

    pub(super) fn for_helm() -> Self {
        Self::with_conda(&format!("helm-{HELM_VERSION}"), &[&format!("kubernetes-helm={HELM_VERSION}")])
    }

    /// `packages` go into this `folder` of the cache.
    fn with_conda(folder: &str, packages: &[&str]) -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let user_cache = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let cache = variable("KRMGEN_CACHE_DIR").or_else(|| Some(user_cache?.join("krmgen")));
        let conda = ["micromamba", "mamba", "conda"].into_iter().find_map(|name| executable(&path, name));
        let packages = packages.iter().map(ToString::to_string).collect();
        Self {
            folders: variable("KUBEBUILDER_ASSETS").into_iter().chain(path).collect(),
            cache: cache.map(|cache| cache.join(folder)),
            installers: Vec::from_iter(conda.map(|conda| Installer::Conda { conda, packages })),
        }
    }

    pub(super) async fn find(&self, names: &[&'static str]) -> Result<Programs, Error> {
        if let Some(programs) = Programs::among(&self.folders, names) {
            return Ok(programs);
        }
        let cache = self.cache.as_ref().ok_or(Error::NoCacheFolder)?;
        if let Some(programs) = cached(cache, names) {
            return Ok(programs);
        }
        let _lock = lock(cache).await?;
        let mut attempts = Vec::new();
        for installer in &self.installers {
            if let Err(error) = install(installer, &cache.join(installer.name()), names).await {
                attempts.push(format!("{}: {error}", installer.name()));
            } else if let Some(programs) = cached(cache, names) {
                return Ok(programs);
            } else {
                attempts.push(format!("{}: it does not have them all", installer.name()));
            }
        }
        Err(Error::NoPrograms { programs: names.join(", "), attempts: attempts.join("\n") })
    }
}

fn cached(cache: &Path, names: &[&'static str]) -> Option<Programs> {
    let complete = Installer::NAMES.map(|name| cache.join(name)).into_iter().filter(|f| f.join(COMPLETE).exists());
    Programs::among(&complete.map(|folder| folder.join("bin")).collect::<Vec<_>>(), names)
}

async fn lock(cache: &Path) -> Result<File, Error> {
    let action = format!("lock {}", cache.display());
    let file = fs::create_dir_all(cache).and_then(|()| File::create(cache.join("lock"))).doing(&action)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(INTERVAL).await,
            Err(TryLockError::Error(error)) => return Err(error).doing(action),
        }
    }
}

async fn install(installer: &Installer, folder: &Path, names: &[&str]) -> Result<(), Error> {
    // Whoever held the lock before may have done it.
    if folder.join(COMPLETE).exists() {
        return Ok(());
    }
    if folder.exists() {
        fs::remove_dir_all(folder).doing(format!("remove {}", folder.display()))?;
    }
    eprintln!("Installing {} into {}. This happens once.", names.join(", "), folder.display());
    installer.install(folder).await?;
    fs::write(folder.join(COMPLETE), "").doing(format!("write in {}", folder.display()))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;
    use std::thread;

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;
    use crate::cluster::install::sha512;

    /// An archive laid out as envtest's are.
    fn archive() -> Vec<u8> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for name in ESSENTIAL {
            let mut header = tar::Header::new_gnu();
            header.set_size(name.len() as u64);
            header.set_mode(0o755);
            archive.append_data(&mut header, format!("controller-tools/envtest/{name}"), name.as_bytes()).unwrap();
        }
        archive.into_inner().unwrap().finish().unwrap()
    }

    /// Serves the archive to one request only.
    fn envtest(sha512: String) -> Installer {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/envtest.tar.gz", listener.local_addr().unwrap());
        thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", archive().len()).unwrap();
            stream.write_all(&archive()).unwrap();
        });
        let curl = executable(&Search::from_environment().folders, "curl").expect("curl is needed");
        Installer::Envtest { curl, release: Release { url, sha512 } }
    }

    fn search(cache: &Path, installers: Vec<Installer>) -> Search {
        Search { folders: Vec::new(), cache: Some(cache.to_owned()), installers }
    }

    #[tokio::test]
    async fn rivals_download_once_and_the_cache_then_serves_alone() {
        let cache = tempfile::tempdir().unwrap();
        let online = search(cache.path(), vec![envtest(sha512(&archive()))]);
        let (first, second) = tokio::join!(online.find(&ESSENTIAL), online.find(&ESSENTIAL));
        let later = search(cache.path(), Vec::new()).find(&ESSENTIAL).await;
        for programs in [first, second, later] {
            assert_eq!(fs::read_to_string(programs.unwrap().path(API_SERVER)).unwrap(), API_SERVER);
        }
        let error = online.find(&ALL).await.unwrap_err().to_string();
        assert!(error.contains(CONTROLLER_MANAGER) && error.contains("KUBEBUILDER_ASSETS"), "{error}");
    }

    #[tokio::test]
    async fn a_download_with_another_hash_is_not_unpacked() {
        let cache = tempfile::tempdir().unwrap();
        let error = search(cache.path(), vec![envtest(sha512(b"other"))]).find(&ESSENTIAL).await.unwrap_err();
        assert!(error.to_string().contains("not the pinned"), "{error}");
        assert!(!cache.path().join("envtest").exists());
    }

    #[tokio::test]
    async fn a_failed_installer_gives_way_to_the_next() {
        let cache = tempfile::tempdir().unwrap();
        let conda = executable(&Search::from_environment().folders, "false").unwrap();
        let failing = Installer::Conda { conda, packages: Vec::new() };
        let programs = search(cache.path(), vec![failing, envtest(sha512(&archive()))]).find(&ESSENTIAL).await.unwrap();
        assert!(programs.path(ETCD).ends_with("envtest/bin/etcd"));
    }
}
