//! Writes an image of one layer, as an archive that both OCI tools and `docker load` read.
//!
//! It holds no time and no owner, so the same files give the same digest.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tar::EntryType;

const MEDIA_TYPE: &str = "application/vnd.oci.image";

pub struct File {
    pub bytes: Vec<u8>,
    pub is_executable: bool,
}

impl File {
    pub fn plain(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), is_executable: false }
    }
}

/// Files by their paths from the root, with no slash in front.
pub type Files = BTreeMap<PathBuf, File>;

/// `config` is the image's: its user, entry point and variables. `reference` is a name and a tag.
pub fn archive(files: &Files, config: &Value, reference: &str) -> io::Result<Vec<u8>> {
    let layer = tar(files)?;
    let mut compressed = GzEncoder::new(Vec::new(), Compression::default());
    compressed.write_all(&layer)?;
    let architecture = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    let config = json!({
        "architecture": architecture,
        "os": "linux",
        "config": config,
        "rootfs": {"type": "layers", "diff_ids": [format!("sha256:{}", sha256(&layer))]},
    });

    let mut archive = Files::new();
    let (layer_path, layer) = add_blob(&mut archive, "layer.v1.tar+gzip", compressed.finish()?);
    let (config_path, config) = add_blob(&mut archive, "config.v1+json", config.to_string().into());
    let manifest = json!({
        "schemaVersion": 2, "mediaType": format!("{MEDIA_TYPE}.manifest.v1+json"), "config": config, "layers": [layer],
    });
    let (_, mut manifest) = add_blob(&mut archive, "manifest.v1+json", manifest.to_string().into());
    manifest["annotations"] = json!({"org.opencontainers.image.ref.name": reference});
    for (path, document) in [
        ("oci-layout", json!({"imageLayoutVersion": "1.0.0"})),
        ("index.json", json!({"schemaVersion": 2, "manifests": [manifest]})),
        ("manifest.json", json!([{"Config": config_path, "RepoTags": [reference], "Layers": [layer_path]}])),
    ] {
        archive.insert(path.into(), File::plain(document.to_string()));
    }
    tar(&archive)
}

/// Returns the blob's path and its descriptor.
fn add_blob(archive: &mut Files, media_type: &str, bytes: Vec<u8>) -> (String, Value) {
    let digest = sha256(&bytes);
    let descriptor = json!({"mediaType": format!("{MEDIA_TYPE}.{media_type}"), "digest": format!("sha256:{digest}"), "size": bytes.len()});
    let path = format!("blobs/sha256/{digest}");
    archive.insert(path.clone().into(), File::plain(bytes));
    (path, descriptor)
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn tar(files: &Files) -> io::Result<Vec<u8>> {
    let mut builder = tar::Builder::new(Vec::new());
    let mut append = |path: &Path, entry, mode, bytes: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(entry);
        header.set_mode(mode);
        header.set_size(bytes.len() as u64);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(0);
        builder.append_data(&mut header, path, bytes)
    };
    let folders: BTreeSet<_> = files.keys().flat_map(|path| path.ancestors().skip(1)).collect();
    for folder in folders.into_iter().filter(|folder| !folder.as_os_str().is_empty()) {
        append(folder, EntryType::Directory, 0o755, &[])?;
    }
    for (path, file) in files {
        append(path, EntryType::Regular, if file.is_executable { 0o755 } else { 0o644 }, &file.bytes)?;
    }
    builder.into_inner()
}
