//! A project in a temporary folder.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use serde_json::Value;
use tempfile::TempDir;

pub const LIBRARY_PROTO: &str = "protos/example/library/v1/library.proto";
pub const BOOK: &str = "services/library/src/book";
pub const MESSAGES: [&str; 2] = ["example.library.v1.Book", "example.library.v1.Shelf"];

pub fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// What a command did.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }
}

pub fn krmgen(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_krmgen"));
    command.current_dir(folder).args(arguments);
    command
}

/// Enough of a file to tell that it was written, even with the same bytes.
#[derive(PartialEq, Eq)]
pub struct FileState {
    pub bytes: Vec<u8>,
    inode: u64,
    modified: SystemTime,
}

pub type Snapshot = BTreeMap<String, FileState>;

pub struct Project {
    pub root: PathBuf,
    _folder: TempDir,
}

impl Project {
    /// A folder called `shop`, with nothing in it.
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("shop");
        fs::create_dir(&root).unwrap();
        Self { root, _folder: folder }
    }

    /// A project over the example's protos, with no kinds yet.
    pub fn started() -> Self {
        let project = Self::empty();
        let proto = fs::read_to_string(checkout().join("examples/library").join(LIBRARY_PROTO)).unwrap();
        project.write(LIBRARY_PROTO, &proto);
        project.ok(&["init", ".", "--domain", "example.com", "--proto-path", "protos"]);
        project
    }

    /// The same with both of the example's kinds.
    pub fn library() -> Self {
        let project = Self::started();
        project.ok(&["add", MESSAGES[0], MESSAGES[1]]);
        project
    }

    pub fn copy(&self) -> Self {
        let copy = Self::empty();
        Run::of(Command::new("cp").arg("-R").arg(self.root.join(".")).arg(&copy.root)).exits(0);
        copy
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut krmgen(&self.root, arguments))
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Run {
        self.run(arguments).exits(0)
    }

    #[track_caller]
    pub fn crd(&self, kind: &str) -> Value {
        krmgen_yaml::parse(&self.ok(&["crds", kind]).stdout).unwrap().remove(0).value
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, &(self.read(path) + text));
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, &text.replace(old, new));
    }

    pub fn snapshot(&self) -> Snapshot {
        let (mut snapshot, mut folders) = (Snapshot::new(), vec![self.root.clone()]);
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let about = path.metadata().unwrap();
                let name = path.strip_prefix(&self.root).unwrap().display().to_string();
                let (bytes, modified) = if about.is_dir() {
                    folders.push(path);
                    (Vec::new(), SystemTime::UNIX_EPOCH)
                } else {
                    (fs::read(path).unwrap(), about.modified().unwrap())
                };
                snapshot.insert(name, FileState { bytes, inode: about.ino(), modified });
            }
        }
        snapshot
    }

    /// The files that were written, and the files and folders that were made or removed.
    pub fn touched_since(&self, before: &Snapshot) -> Vec<String> {
        let after = self.snapshot();
        let paths = after.keys().chain(before.keys().filter(|path| !after.contains_key(*path)));
        paths.filter(|path| before.get(*path) != after.get(*path)).cloned().collect()
    }

    /// Runs a command that must leave the project as it is.
    #[track_caller]
    pub fn run_untouched(&self, arguments: &[&str]) -> Run {
        let before = self.snapshot();
        let run = self.run(arguments);
        assert_eq!(self.touched_since(&before), [""; 0], "{arguments:?}: {}", run.stderr);
        run
    }

    /// The paths at which two projects differ, beneath `prefix`.
    pub fn differences(&self, other: &Self, prefix: &str) -> Vec<String> {
        let (ours, theirs) = (self.snapshot(), other.snapshot());
        let differs = |path: &&String| ours.get(*path).map(|f| &f.bytes) != theirs.get(*path).map(|f| &f.bytes);
        let paths = ours.keys().chain(theirs.keys().filter(|path| !ours.contains_key(*path)));
        paths.filter(|path| path.starts_with(prefix)).filter(differs).cloned().collect()
    }
}
