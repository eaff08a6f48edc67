//! Follows the manager's journal. Nothing else shows that a pass which writes nothing has ended.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};

use krmgen_definition::journal::{Entry, Event, ObjectName};

use crate::error::Doing;
use crate::process::Folder;
use crate::{Error, Manager, ManagerCommand};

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

impl Tally {
    fn count(&mut self, event: Event) {
        match event {
            Event::Wrote => self.writes += 1,
            Event::Settled { generation } => {
                self.settled += 1;
                self.settled_at = Some(generation);
                self.failures = 0;
            }
            Event::LeftAlone => self.left_alone += 1,
            Event::Unsettled => {}
            Event::Failed { error } => {
                self.failures += 1;
                self.last_error = error;
            }
        }
    }
}

pub(super) struct Passes {
    manager: Manager,
    journal: Journal,
    /// Holds the journal's file, and so is dropped after the manager.
    _folder: Folder,
}

impl Passes {
    /// Starts the manager, with a journal.
    pub fn start(command: ManagerCommand) -> Result<Self, Error> {
        let folder = Folder::new()?;
        let path = folder.write("journal.jsonl", "")?;
        let journal = Journal::new(File::open(&path).doing("open the manager's journal")?);
        Ok(Self { manager: command.args(["--journal"]).args([path]).start()?, journal, _folder: folder })
    }

    /// Fails if the manager has ended.
    pub fn tally(&mut self, kind: &str, namespace: Option<&str>, name: &str) -> Result<Tally, Error> {
        self.manager.ensure_running()?;
        let object = ObjectName { kind: kind.into(), namespace: namespace.map(Into::into), name: name.into() };
        self.journal.tally(&object).doing("read the manager's journal")
    }
}

struct Journal {
    file: BufReader<File>,
    /// The start of a line that is still being written.
    line: Vec<u8>,
    tallies: HashMap<ObjectName, Tally>,
}

impl Journal {
    fn new(file: File) -> Self {
        Self { file: BufReader::new(file), line: Vec::new(), tallies: HashMap::new() }
    }

    fn tally(&mut self, object: &ObjectName) -> io::Result<Tally> {
        while self.file.read_until(b'\n', &mut self.line)? > 0 {
            if self.line.ends_with(b"\n") {
                let entry: Entry = serde_json::from_slice(&std::mem::take(&mut self.line))?;
                self.tallies.entry(entry.object).or_default().count(entry.event);
            }
        }
        Ok(self.tallies.get(object).cloned().unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn an_entry_counts_for_its_own_object_once_its_line_is_whole() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut journal = Journal::new(file.reopen().unwrap());
        let book = ObjectName { kind: "Book".into(), namespace: Some("a".into()), name: "emma".into() };
        let line = |event| serde_json::to_string(&Entry { object: book.clone(), event }).unwrap() + "\n";
        let settled = line(Event::Settled { generation: 2 });
        let (start, end) = settled.split_at(10);

        write!(file, "{}{}{start}", line(Event::Failed { error: "one\ntwo".into() }), line(Event::Wrote)).unwrap();
        let failing = Tally { writes: 1, failures: 1, last_error: "one\ntwo".into(), ..Tally::default() };
        assert_eq!(journal.tally(&book).unwrap(), failing);

        write!(file, "{end}").unwrap();
        assert_eq!(journal.tally(&book).unwrap(), Tally { settled: 1, settled_at: Some(2), failures: 0, ..failing });
        assert_eq!(journal.tally(&ObjectName { namespace: None, ..book }).unwrap(), Tally::default());
    }
}
