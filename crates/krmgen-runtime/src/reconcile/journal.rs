//! Tells a test of each write and each finished pass, in the file of `--journal`.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use krmgen_definition::journal::{Entry, Event, ObjectName};

use super::verdict::Outcome;
use crate::inquiry::ReconcileError;
use crate::k8s::ObjectKey;

pub struct Journal(File);

impl Journal {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::options().create(true).append(true).open(path).map(Self)
    }

    pub(super) fn record(&self, key: &ObjectKey, event: Event) {
        let object = ObjectName {
            kind: key.api.kind.clone(),
            namespace: key.namespace.as_deref().map(str::to_owned),
            name: key.name.clone(),
        };
        if let Err(error) = self.append(&Entry { object, event }) {
            tracing::error!("cannot write the journal: {error}");
        }
    }

    /// One write for the whole line, so that those of two workers do not mix.
    fn append(&self, entry: &Entry) -> io::Result<()> {
        let line = serde_json::to_string(entry)? + "\n";
        (&self.0).write_all(line.as_bytes())
    }
}

/// None for a pass that did nothing.
pub(super) fn event_for(result: &Result<Outcome, ReconcileError>, generation: i64) -> Option<Event> {
    match result {
        Ok(Outcome::NotDue) | Err(ReconcileError::Deferred(_)) => None,
        Ok(Outcome::UpToDate) => Some(Event::Settled { generation }),
        Ok(Outcome::LeftAlone) => Some(Event::LeftAlone),
        Ok(_) => Some(Event::Unsettled),
        Err(error) => Some(Event::Failed { error: error.to_string() }),
    }
}
