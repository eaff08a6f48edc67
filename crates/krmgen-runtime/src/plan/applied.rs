//! What the planner needs to remember of a resource. It is a part of the sync record, and so a promise to users.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::message::is_within;

pub type Inner = BTreeMap<String, BTreeSet<String>>;

/// What the controller has put in the resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Applied {
    /// Proto paths. A list or map is one path.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub fields: BTreeSet<String>,
    /// The proto paths inside the elements of lists and maps, each with the elements that give it. None means all.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inner: Inner,
    /// Fields that were removed from the spec and still have their value, each with the reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: BTreeMap<String, String>,
    /// Label keys.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub labels: BTreeSet<String>,
    /// Labels that the object had when it was taken over, and the resource lacked. Each waits for an edit of its own.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unsent: BTreeMap<String, String>,
    /// Messages that were sent empty, and that the service filled with its defaults.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub filled: BTreeSet<String>,
    /// A keyed digest of the inputs of each unreadable field.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unreadable: BTreeMap<String, String>,
    /// The same for what is sent only on an edit or only at create: such fields, and request options.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, String>,
    /// Fields that the service spells in its own way, each with a keyed digest of both spellings.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub respelt: BTreeMap<String, String>,
    /// The digest of each entry of an IAM policy that the object declares, or has yet to revoke.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub grants: BTreeSet<String>,
}

impl Applied {
    /// Starts a digest in `inputs` that has no key, and so holds under any UID.
    pub const LASTING: &str = "steps:";

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Digests are keyed by the object's UID, and say nothing under another.
    pub fn without_digests(mut self) -> Self {
        self.inputs.retain(|_, digest| digest.starts_with(Self::LASTING));
        Self { unreadable: BTreeMap::new(), respelt: BTreeMap::new(), ..self }
    }

    /// Drops all that is known of `path` and what lies beneath it.
    pub fn forget(&mut self, path: &str) {
        self.fields.retain(|field| !is_within(field, path));
        self.inner.retain(|field, _| !is_within(field, path));
        self.filled.retain(|field| !is_within(field, path));
        self.unreadable.retain(|field, _| !is_within(field, path));
        self.inputs.retain(|field, _| !is_within(field, path));
    }
}
