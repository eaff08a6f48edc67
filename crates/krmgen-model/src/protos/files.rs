//! The files of a project's folders and descriptor sets, and those among them that the compiler must not see.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use prost::Message;
use prost::bytes::Bytes;
use protox::file::{File, FileResolver};
use regex::Regex;

use super::outline::Outline;
use crate::diagnostic::{Diagnostic, Place};

static EDITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:\s|//.*\n|(?s:/\*.*?\*/))*(edition)\s*=").expect("a valid pattern"));

/// A proto as people typed it, in any form that has a byte-order mark, or else in UTF-8.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    let bytes = std::fs::read(path)?;
    // To the compiler, a comment goes on past a lone carriage return.
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// A `FileDescriptorSet` whose files stay encoded, and so keep their custom options.
#[derive(Message)]
struct FileSet {
    #[prost(bytes = "bytes", repeated, tag = 1)]
    files: Vec<Bytes>,
}

pub fn decode_set(bytes: &[u8]) -> Result<Vec<File>, prost::DecodeError> {
    FileSet::decode(bytes)?.files.into_iter().map(File::decode_file_descriptor_proto).collect()
}

#[derive(Default)]
pub struct OwnFiles {
    pub root: PathBuf,
    pub folders: Vec<PathBuf>,
    /// From descriptor sets, by import name.
    pub compiled: BTreeMap<String, File>,
    /// Why the last file was refused. The compiler's errors cannot carry a place and a remedy.
    pub refusal: Cell<Option<Diagnostic>>,
}

impl OwnFiles {
    fn path(&self, name: &str) -> Option<PathBuf> {
        self.folders.iter().map(|folder| folder.join(name)).find(|path| path.symlink_metadata().is_ok())
    }

    /// A path as it is shown to people.
    pub fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).display().to_string()
    }

    pub fn outline(&self, name: &str) -> Outline {
        match (self.path(name), self.compiled.get(name)) {
            (Some(path), _) => Outline::of_text(&read_text(&path).unwrap_or_default()),
            (None, Some(file)) => Outline::of_descriptor(file.file_descriptor_proto()),
            (None, None) => Outline::default(),
        }
    }

    fn refuse(&self, why: Diagnostic) -> protox::Error {
        let error = protox::Error::new(why.cause.clone());
        self.refusal.set(Some(why));
        error
    }

    fn parse(&self, name: &str, path: &Path) -> Result<File, protox::Error> {
        let text = read_text(path).map_err(|error| {
            self.refuse(
                Place::file(self.shown(path)).says(format!("cannot be read: {error}"), "make it a readable file"),
            )
        })?;
        let place = |offset: usize| Place::line(self.shown(path), text[..offset].matches('\n').count() + 1);
        let file =
            File::from_source(name, &text).map_err(|error| match EDITION.captures(&text).and_then(|it| it.get(1)) {
                Some(keyword) => self.refuse(editions(place(keyword.start()))),
                None => error,
            })?;
        match text.rfind(char::REPLACEMENT_CHARACTER).filter(|_| is_garbled(&file)) {
            Some(offset) => Err(self.refuse(place(offset).says("this is not UTF-8", "save the file as UTF-8"))),
            None => Ok(file),
        }
    }
}

impl FileResolver for Shared {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let own = &self.0;
        if let Some(path) = own.path(name) {
            return own.parse(name, &path);
        }
        let file = own.compiled.get(name).ok_or_else(|| protox::Error::file_not_found(name))?;
        // prost-reflect panics on any other syntax.
        match file.file_descriptor_proto().syntax.as_deref() {
            None | Some("proto2" | "proto3") => Ok(file.clone()),
            Some("editions") => Err(own.refuse(editions(Place::file(name)))),
            Some(other) => {
                let cause = format!("the descriptor has the unknown syntax `{other}`");
                Err(own.refuse(Place::file(name).says(cause, "make the descriptor set again, from proto2 or proto3")))
            }
        }
    }
}

/// The compiler owns its resolver.
pub struct Shared(pub Rc<OwnFiles>);

fn editions(place: Place) -> Diagnostic {
    place.says(
        "the file uses protobuf editions, which krmgen does not support",
        "give krmgen a copy with `syntax = \"proto3\";`, and `optional` on each scalar field with explicit presence",
    )
}

/// Whether bytes that could not be decoded are in anything that krmgen reads. A licence at the top is not.
fn is_garbled(file: &File) -> bool {
    let mut read = file.file_descriptor_proto().clone();
    for location in read.source_code_info.iter_mut().flat_map(|info| &mut info.location) {
        location.leading_detached_comments.clear();
        // Those of the syntax and the package.
        if location.path.len() < 2 {
            location.leading_comments = None;
        }
    }
    read.encode_to_vec().windows(3).any(|bytes| bytes == "\u{fffd}".as_bytes())
}
