//! Follows the manager's log. Nothing else shows that a pass which writes nothing has ended.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};

use crate::error::Doing;
use crate::{Error, Manager};

pub(super) const LOG_FILTER: &str = "error,krmgen_runtime=info,krmgen_runtime::reconcile::pass=debug";

/// What the manager has done for one object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Tally {
    /// Passes that left the resource up to date.
    pub settled: u32,
    /// The generation that the last of those saw.
    pub settled_at: Option<i64>,
    /// Writes that the service accepted, other than deletes.
    pub writes: u32,
    /// Passes that failed since the last that settled.
    pub failures: u32,
    /// Passes that left the object to a legacy controller.
    pub left_alone: u32,
    pub last_error: String,
}

pub(super) struct Passes {
    manager: Manager,
    log: BufReader<File>,
    /// The start of a line that is still being written.
    line: Vec<u8>,
    tallies: HashMap<String, Tally>,
}

impl Passes {
    pub fn of(manager: Manager) -> Result<Self, Error> {
        let log = BufReader::new(File::open(manager.log_file()).doing("open the manager's log")?);
        Ok(Self { manager, log, line: Vec::new(), tallies: HashMap::new() })
    }

    /// Fails if the manager has ended.
    pub fn tally(&mut self, kind: &str, namespace: Option<&str>, name: &str) -> Result<Tally, Error> {
        self.manager.ensure_running()?;
        while self.log.read_until(b'\n', &mut self.line).doing("read the manager's log")? > 0 {
            if self.line.ends_with(b"\n") {
                count(&String::from_utf8_lossy(&std::mem::take(&mut self.line)), &mut self.tallies);
            }
        }
        let namespace = namespace.map(|namespace| format!(" namespace={namespace:?}")).unwrap_or_default();
        Ok(self.tallies.get(&format!("kind={kind}{namespace} object={name}")).cloned().unwrap_or_default())
    }
}

fn count(line: &str, tallies: &mut HashMap<String, Tally>) {
    let Some((object, event)) = line.split_once(" pass{").and_then(|(_, rest)| rest.split_once("}: ")) else { return };
    let tally = tallies.entry(object.to_owned()).or_default();
    match event.trim_end().strip_prefix("pass finished").map(|fields| (fields, fields.split_once(" error="))) {
        Some((_, Some((_, error)))) => (tally.failures, tally.last_error) = (tally.failures + 1, error.to_owned()),
        Some((fields, None)) if fields.ends_with("outcome=UpToDate") => {
            (tally.settled, tally.failures) = (tally.settled + 1, 0);
            tally.settled_at = fields.split(' ').find_map(|field| field.strip_prefix("generation=")?.parse().ok());
        }
        Some((fields, None)) if fields.ends_with("outcome=LeftAlone") => tally.left_alone += 1,
        None if event.starts_with("Update in progress: ") => tally.writes += 1,
        _ => {}
    }
}
