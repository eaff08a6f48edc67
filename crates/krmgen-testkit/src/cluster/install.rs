//! The two sources of the control plane's programs.

use std::env::consts::{ARCH, OS};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use flate2::read::GzDecoder;
use sha2::{Digest, Sha512};

use crate::Error;
use crate::error::Doing;
use crate::process::{Folder, Launch};

/// The minor version of Kubernetes.
pub(super) const VERSION: &str = "1.34";
const ENVTEST_VERSION: &str = "v1.34.1";

pub(super) enum Installer {
    /// micromamba, mamba or conda, which take the same arguments.
    Conda { conda: PathBuf, packages: Vec<String> },
    /// It has no kube-controller-manager.
    Envtest { curl: PathBuf, release: Release },
}

impl Installer {
    pub(super) const NAMES: [&str; 2] = ["conda-forge", "envtest"];

    pub(super) fn name(&self) -> &'static str {
        let [conda, envtest] = Self::NAMES;
        match self {
            Self::Conda { .. } => conda,
            Self::Envtest { .. } => envtest,
        }
    }

    /// Makes `folder`, with the programs in its `bin`.
    pub(super) async fn install(&self, folder: &Path) -> Result<(), Error> {
        let scratch = Folder::new()?;
        let run = |launch: Launch| launch.log_to(scratch.join("log"))?.ending_before(&scratch.watcher)?.spawn();
        match self {
            Self::Conda { conda, packages } => {
                let create = Launch::new(conda)
                    .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"])
                    .flag("--prefix", folder)
                    .args(packages);
                run(create)?.success().await
            }
            Self::Envtest { curl, release } => {
                let archive = scratch.join("envtest.tar.gz");
                let download = Launch::new(curl)
                    .args(["--fail", "--silent", "--show-error", "--location", "--retry", "3"])
                    // A transfer that stalls for a minute is given up.
                    .args(["--connect-timeout", "30", "--speed-limit", "1", "--speed-time", "60"])
                    .flag("--output", &archive)
                    .flag("--url", &release.url);
                run(download)?.success().await?;
                let bytes = fs::read(&archive).doing("read the download")?;
                let found = sha512(&bytes);
                if found != release.sha512 {
                    return Err(Error::Checksum { url: release.url.clone(), expected: release.sha512.clone(), found });
                }
                unpack(&bytes, &folder.join("bin")).doing(format!("unpack {}", release.url))
            }
        }
    }
}

/// One archive of envtest's.
pub(super) struct Release {
    pub(super) url: String,
    pub(super) sha512: String,
}

impl Release {
    pub(super) fn for_this_platform() -> Option<Self> {
        let (platform, sha512) = match (OS, ARCH) {
            ("linux", "x86_64") => (
                "linux-amd64",
                "c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd",
            ),
            ("linux", "aarch64") => (
                "linux-arm64",
                "bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903",
            ),
            ("macos", "x86_64") => (
                "darwin-amd64",
                "d9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0",
            ),
            ("macos", "aarch64") => (
                "darwin-arm64",
                "43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809",
            ),
            _ => return None,
        };
        let releases = "https://github.com/kubernetes-sigs/controller-tools/releases/download";
        let url = format!("{releases}/envtest-{ENVTEST_VERSION}/envtest-{ENVTEST_VERSION}-{platform}.tar.gz");
        Some(Self { url, sha512: sha512.to_owned() })
    }
}

pub(super) fn sha512(bytes: &[u8]) -> String {
    Sha512::digest(bytes).iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}

/// Puts the archive's files directly in `bin`, whatever folders it has them in.
fn unpack(archive: &[u8], bin: &Path) -> io::Result<()> {
    fs::create_dir_all(bin)?;
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        let target = entry.path()?.file_name().map(|name| bin.join(name));
        if let Some(target) = target.filter(|_| entry.header().entry_type().is_file()) {
            entry.unpack(target)?;
        }
    }
    Ok(())
}
