//! The sync record: what the controller remembers of an object. Its JSON is a promise to users.

use std::collections::{BTreeMap, BTreeSet};

use krmgen_definition::IdSource;
use serde::{Deserialize, Serialize};

use super::{Blocked, Object};
use crate::catalog::LoadedKind;
use crate::message::is_within;

/// The record's annotation, under the project's domain.
pub const RECORD_ANNOTATION: &str = "sync-record";
const VERSION: u64 = 1;

/// The sync record, less the members that tie it to its object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Record {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A create whose resource has not been read yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creating: Option<Intent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<Operation>,
    #[serde(skip_serializing_if = "Applied::is_empty")]
    pub applied: Applied,
    /// The resource's update time or etag when `applied.unreadable` was known to hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<String>,
    /// The generation at which another controller left the object Ready, until we have held it against its resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherited: Option<i64>,
}

/// A create that may have been sent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Intent {
    /// None when the create must not be sent again under the same id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    /// The parent, while the service has yet to assign the id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
    /// The object's generation when it was first sent.
    pub generation: i64,
    /// When it was first sent, in RFC 3339.
    pub since: String,
    /// The resource that the reply named, if that has another id than was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made: Option<String>,
}

/// A long-running operation that is under way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    pub name: String,
    pub verb: OperationVerb,
    /// What the record's `applied` becomes if it succeeds.
    #[serde(default, skip_serializing_if = "Applied::is_empty")]
    pub applied: Applied,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum OperationVerb {
    Create,
    Undelete,
    Update,
    Delete,
}

/// What the controller has put in the resource.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Applied {
    /// Proto paths. A list or map is one path.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub fields: BTreeSet<String>,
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
    /// The same for what is sent only on an edit: such fields, and request options with a mask path of their own.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, String>,
    /// Fields that the service spells in its own way, each with a keyed digest of both spellings.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub respelt: BTreeMap<String, String>,
}

impl Applied {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Drops all that is known of `path` and what lies beneath it.
    pub fn forget(&mut self, path: &str) {
        self.fields.retain(|field| !is_within(field, path));
        self.filled.retain(|field| !is_within(field, path));
        self.unreadable.retain(|field, _| !is_within(field, path));
        self.inputs.retain(|field, _| !is_within(field, path));
    }
}

#[derive(Serialize, Deserialize)]
struct Annotation {
    version: u64,
    uid: String,
    generation: i64,
    #[serde(flatten)]
    record: Record,
}

impl Record {
    /// The record of this very object, and the generation that it was written for.
    pub fn read(kind: &LoadedKind, object: &Object) -> Result<Option<(Self, i64)>, Blocked> {
        let key = kind.qualified(RECORD_ANNOTATION);
        let Some(text) = object.annotation(&key) else { return Ok(None) };
        let mistake = |message: String| Blocked::at(format!("metadata.annotations.{key}"), message);
        let damaged = |error| mistake(format!("is damaged ({error}); remove the annotation"));
        let json: serde_json::Value = serde_json::from_str(text).map_err(damaged)?;
        if json["uid"].as_str().is_some_and(|uid| uid != object.uid()) {
            return Ok(None);
        }
        if let Some(version) = json["version"].as_u64().filter(|version| *version > VERSION) {
            return Err(mistake(format!("has version {version}, and this manager reads {VERSION}; upgrade it")));
        }
        let Annotation { generation, mut record, .. } = serde_json::from_value(json).map_err(damaged)?;
        if Some(generation) < object.observed_generation() {
            record = Self { name: record.name, ..Self::default() };
        }
        // Status ends a create, which spares the object a write.
        if record.operation.is_none() && record.name.is_some() && record.name.as_deref() == object.external_ref() {
            record.creating = None;
        }
        Ok(Some((record, generation)))
    }

    /// Whether the name is only that of a create which has not been seen to work, so that the spec may yet change it.
    pub fn is_tentative(&self, kind: &LoadedKind, object: &Object) -> bool {
        self.creating.is_some() && object.external_ref().is_none() && kind.definition.identity.id != IdSource::Server
    }

    /// Whether the spec is still the one that another controller had applied. A deletion counts as a generation.
    pub fn is_inherited(&self, object: &Object) -> bool {
        self.inherited.is_some_and(|generation| generation + i64::from(object.is_deleting()) >= object.generation())
    }

    /// Whether the object has only observed the resource that its status names, and so has no right to it.
    pub fn only_observed(&self, object: &Object) -> bool {
        object.is_onlooker() && self.name.is_none()
    }

    /// The value of the annotation.
    pub fn encode(&self, uid: &str, generation: i64) -> String {
        let annotation = Annotation { version: VERSION, uid: uid.to_owned(), generation, record: self.clone() };
        serde_json::to_string(&annotation).expect("a record holds only strings and numbers")
    }
}
