//! How a spec gives a resource's name.

use std::collections::BTreeMap;

use krmgen_kind::{NameError, NamePattern, ResourceName};
use serde::{Deserialize, Serialize};

use crate::{Input, Text, is_default};

/// How a spec gives a resource's name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Identity {
    /// The alternatives. The one that applies is the one whose parts take every part that the spec gives, and have a
    /// value for the rest.
    pub forms: Vec<NameForm>,
    pub id: IdSource,
    /// Whether the service picks an id for a client that gives none. A resource that another controller made may
    /// then have one that the spec does not give.
    #[serde(skip_serializing_if = "is_default")]
    pub id_is_optional: bool,
    /// The spec path of the id, usually `resourceID`. None for a singleton.
    #[serde(skip_serializing_if = "is_default")]
    pub id_field: Option<String>,
    /// The spec path whose value, `global` or a region or a zone, picks the form.
    #[serde(skip_serializing_if = "is_default")]
    pub location_field: Option<String>,
    /// The proto paths in the resource that hold its name or parts of it: [`Input::Name`], [`Input::Id`],
    /// [`Input::Parent`], [`Input::Variable`] or [`Input::Text`]. An update always carries them.
    pub fields: BTreeMap<String, Input>,
    /// Whether a field called `name` says nothing of which resource this is, unless it is among `fields`.
    #[serde(skip_serializing_if = "is_default")]
    pub name_is_a_title: bool,
    /// Whether a create carries `fields` too.
    #[serde(skip_serializing_if = "is_default")]
    pub sent_at_create: bool,
    /// A path under `status` where another controller left the name, for objects with no `externalRef`.
    #[serde(skip_serializing_if = "is_default")]
    pub legacy_status_field: Option<String>,
    /// Proto paths whose values tell a resource from its siblings, to find one with a server-assigned id again.
    #[serde(skip_serializing_if = "is_default")]
    pub unique_key: Vec<String>,
    /// How the id in the name is made from the one in the spec, such as `{id}@{farm}.example.com`.
    #[serde(skip_serializing_if = "is_default")]
    pub id_template: Option<Text>,
    /// The same for the parent's id. A bare id that fits it gives those variables too.
    #[serde(skip_serializing_if = "is_default")]
    pub parent_id_template: Option<Text>,
    /// Whether an object may be created once its referents have resources, though they are not Ready yet.
    #[serde(skip_serializing_if = "is_default")]
    pub takes_unready_referents: bool,
    /// How the service spells the name, where that fits no pattern.
    #[serde(skip_serializing_if = "is_default")]
    pub service_name: Option<Text>,
    /// The proto path that holds the folder or organization which the resource lies in, where its name does not.
    #[serde(skip_serializing_if = "is_default")]
    pub parent_field: Option<String>,
}

impl Identity {
    /// Reads a name in any of the kind's forms.
    pub fn parse(&self, name: &str) -> Result<ResourceName, NameError> {
        if let Some(name) = self.service_name.as_ref().and_then(|text| self.name_from(&text.capture(name)?)) {
            return Ok(name);
        }
        let mut attempts = self.forms.iter().map(|form| form.pattern.parse(name));
        attempts.find(|attempt| !matches!(attempt, Err(NameError::Mismatch { .. }))).unwrap_or_else(|| {
            let patterns: Vec<_> = self.forms.iter().map(|form| form.pattern.to_string()).collect();
            Err(NameError::Mismatch { name: name.to_owned(), pattern: patterns.join(" or ") })
        })
    }
}

/// Who picks the last segment of the name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum IdSource {
    /// The id field, else `metadata.name`.
    #[default]
    Client,
    /// The service. An id in the spec adopts, and never creates.
    Server,
    /// Nobody: the pattern ends in a word.
    Singleton,
}

/// One name pattern, and where its variables come from. The id is not among the parts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NameForm {
    pub pattern: NamePattern,
    pub parts: Vec<NamePart>,
}

/// The source of some variables of a name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum NamePart {
    /// The first two segments. From the reference at the spec path `field`, whose value is a bare id or a name; else
    /// from the container's annotation on the object; else on its namespace; else, for a project, the namespace's name.
    Container { container: Container, field: Option<String> },
    /// The first segments, as `pattern` has them. From the reference or string at the spec path `field`. If that is a
    /// bare id, it is the last variable, and the others come from the container's defaults and the other parts.
    Parent { pattern: NamePattern, field: String },
    /// One variable. From the string or reference at the spec path `field` (the last segment of a reference), else
    /// `default`.
    Variable { variable: String, field: Option<String>, default: Option<String> },
}

impl NamePart {
    /// The spec path that it comes from, if it has one.
    pub fn field(&self) -> Option<&str> {
        match self {
            Self::Container { field, .. } | Self::Variable { field, .. } => field.as_deref(),
            Self::Parent { field, .. } => Some(field),
        }
    }
}

/// The roots of the resource hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Container {
    Project,
    Folder,
    Organization,
}

impl Container {
    pub const ALL: [Self; 3] = [Self::Project, Self::Folder, Self::Organization];

    /// Such as `project`. Its annotation is `<domain>/project-id`.
    pub fn singular(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Folder => "folder",
            Self::Organization => "organization",
        }
    }

    /// The first segment of its names, such as `projects`.
    pub fn collection(self) -> &'static str {
        match self {
            Self::Project => "projects",
            Self::Folder => "folders",
            Self::Organization => "organizations",
        }
    }
}
