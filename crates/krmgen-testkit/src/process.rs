//! Processes and folders that cannot outlive their owner, even one that is killed or never drops them.
//!
//! Each is watched by a shell that reads a pipe from the owner, and acts when the pipe closes. A shell can hold
//! another's pipe open as its own standard output, which puts their ends in order. The shells have process groups of
//! their own, so that a signal to the owner's group does not reach them.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, PipeWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use crate::Error;
use crate::error::Doing;
use crate::wait::{INTERVAL, Wait};

/// Runs its arguments, sends them each signal named on its input, and kills them when the input ends.
const SUPERVISOR: &str = r#"
exec 3<&0
"$@" </dev/null >&2 3<&- &
child=$!
{ while read -r signal; do kill -s "$signal" "$child"; done; kill -s KILL "$child"; } <&3 >/dev/null 2>&1 &
watcher=$!
wait "$child" 2>/dev/null
status=$?
{ kill -s KILL "$watcher"; wait "$watcher"; } 2>/dev/null
exit "$status"
"#;

/// Removes its argument after a line of input, or when the input ends.
const JANITOR: &str = r#"read -r _; rm -rf -- "$1""#;

const TAIL_LINES: usize = 30;

/// A shell, and the pipe that it reads.
pub(crate) struct Watcher {
    shell: Child,
    pipe: PipeWriter,
}

impl Watcher {
    fn spawn(shell: &mut Command) -> io::Result<Self> {
        let (input, pipe) = io::pipe()?;
        Ok(Self { shell: shell.stdin(input).process_group(0).spawn()?, pipe })
    }

    pub(crate) fn tell(&mut self, line: &str) {
        // This fails only when the shell has already finished.
        let _ = self.pipe.write_all(format!("{line}\n").as_bytes());
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.tell("KILL");
        let _ = self.shell.wait();
    }
}

fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script, "krmgen"]);
    shell
}

/// A temporary folder that only this user can read.
pub(crate) struct Folder {
    path: PathBuf,
    pub(crate) watcher: Watcher,
}

impl Folder {
    pub(crate) fn new() -> Result<Self, Error> {
        let folder = tempfile::Builder::new().prefix("krmgen-").permissions(Permissions::from_mode(0o700)).tempdir();
        let folder = folder.doing("make a temporary folder")?;
        let watcher = Watcher::spawn(shell(JANITOR).arg(folder.path()).stdout(Stdio::null()).stderr(Stdio::null()));
        Ok(Self { watcher: watcher.doing("start sh")?, path: folder.keep() })
    }

    pub(crate) fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Replaces one of its subfolders with a copy of another.
    pub(crate) fn copy(&self, from: &str, to: &str) -> Result<(), Error> {
        let status = shell(r#"rm -rf "$2" && cp -Rp "$1" "$2""#).args([self.join(from), self.join(to)]).status();
        let is_copied =
            |status: ExitStatus| status.success().then_some(()).ok_or(std::io::Error::other(status.to_string()));
        status.and_then(is_copied).doing(format!("copy {from} to {to}"))
    }

    pub(crate) fn write(&self, name: &str, contents: &str) -> Result<PathBuf, Error> {
        let path = self.join(name);
        fs::write(&path, contents).doing(format!("write {}", path.display()))?;
        Ok(path)
    }
}

/// A program that is about to run. Its arguments and environment go on `command`.
pub(crate) struct Launch {
    pub(crate) command: Command,
    name: String,
    log: Option<PathBuf>,
}

impl Launch {
    pub(crate) fn new(program: &Path) -> Self {
        let mut command = shell(SUPERVISOR);
        // The shell would look a bare name up in PATH.
        command.arg(Path::new(".").join(program)).stdout(Stdio::null());
        Self { command, name: program.file_name().unwrap_or_default().to_string_lossy().into_owned(), log: None }
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub(crate) fn flag(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.arg(name).arg(value);
        self
    }

    /// Without this, its output goes to the owner's standard error.
    pub(crate) fn log_to(mut self, file: PathBuf) -> Result<Self, Error> {
        self.command.stderr(File::create(&file).doing(format!("write {}", file.display()))?);
        Ok(Self { log: Some(file), ..self })
    }

    /// When the owner dies, `other` waits for this program to end.
    pub(crate) fn ending_before(mut self, other: &Watcher) -> Result<Self, Error> {
        self.command.stdout(other.pipe.try_clone().doing("copy a pipe")?);
        Ok(self)
    }

    pub(crate) fn spawn(mut self) -> Result<Process, Error> {
        let watcher = Watcher::spawn(&mut self.command).doing(format!("start {}", self.name))?;
        Ok(Process { name: self.name, log: self.log, watcher })
    }
}

/// A running program. Dropping it kills it.
pub(crate) struct Process {
    name: String,
    log: Option<PathBuf>,
    pub(crate) watcher: Watcher,
}

impl Process {
    pub(crate) fn log(&self) -> String {
        let bytes = self.log.as_ref().and_then(|file| fs::read(file).ok()).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(crate) fn log_tail(&self) -> String {
        let log = self.log();
        let lines: Vec<_> = log.lines().collect();
        lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
    }

    pub(crate) fn ensure_running(&mut self) -> Result<(), Error> {
        self.status()?.map_or(Ok(()), |status| Err(self.exited(status)))
    }

    pub(crate) async fn wait_for_log(&mut self, text: &str) -> Result<(), Error> {
        let wait = Wait::new(format!("{text:?} in the log of {}", self.name));
        loop {
            let running = self.ensure_running();
            if self.log().contains(text) {
                return Ok(());
            }
            running?;
            wait.again(|| self.log_tail()).await?;
        }
    }

    /// Sends a signal such as `TERM`, and waits for the program to end.
    pub(crate) async fn end_with(&mut self, signal: &str) -> Result<ExitStatus, Error> {
        self.watcher.tell(signal);
        let wait = Wait::new(format!("{} to end on SIG{signal}", self.name));
        loop {
            if let Some(status) = self.status()? {
                return Ok(status);
            }
            wait.again(|| self.log_tail()).await?;
        }
    }

    /// Waits for the program to end by itself, for as long as that takes.
    pub(crate) async fn success(&mut self) -> Result<(), Error> {
        loop {
            match self.status()? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(self.exited(status)),
                None => tokio::time::sleep(INTERVAL).await,
            }
        }
    }

    fn status(&mut self) -> Result<Option<ExitStatus>, Error> {
        self.watcher.shell.try_wait().doing("wait for a process")
    }

    fn exited(&self, status: ExitStatus) -> Error {
        Error::Exited { program: self.name.clone(), status, log: self.log_tail() }
    }
}
