//! The parts of a Discovery document that the conversion reads.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Error;

/// One version of one API.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct Document {
    pub(crate) name: String,
    pub(crate) version: String,
    revision: Option<String>,
    root_url: String,
    #[serde(default)]
    service_path: String,
    #[serde(default)]
    features: Vec<String>,
    #[serde(default)]
    pub(crate) schemas: BTreeMap<String, Schema>,
    #[serde(default)]
    pub(crate) resources: BTreeMap<String, Resource>,
    #[serde(default)]
    pub(crate) methods: BTreeMap<String, Method>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "a resource")]
pub(crate) struct Resource {
    pub resources: BTreeMap<String, Resource>,
    pub methods: BTreeMap<String, Method>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a method")]
pub(crate) struct Method {
    #[serde(rename = "httpMethod")]
    pub verb: String,
    pub path: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub parameters: BTreeMap<String, Schema>,
    pub request: Option<Schema>,
    pub response: Option<Schema>,
    #[serde(default)]
    pub supports_media_upload: bool,
    #[serde(default)]
    pub supports_media_download: bool,
}

/// A type, a property or a parameter: the format has one shape for all three.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "a schema")]
pub(crate) struct Schema {
    #[serde(rename = "$ref")]
    pub reference: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub format: String,
    pub description: String,
    pub properties: BTreeMap<String, Schema>,
    pub additional_properties: Option<Box<Schema>>,
    pub items: Option<Box<Schema>>,
    #[serde(rename = "enum")]
    pub values: Vec<String>,
    pub enum_descriptions: Vec<String>,
    pub default: serde_json::Value,
    pub read_only: bool,
    pub annotations: Annotations,
    pub required: bool,
    pub repeated: bool,
    pub location: String,
    pub pattern: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Annotations {
    /// The ids of the methods that need this property.
    pub required: Vec<String>,
}

impl Schema {
    pub fn is_in_path(&self) -> bool {
        self.location == "path"
    }

    /// Whether it is an object with fixed members.
    pub fn is_record(&self) -> bool {
        self.kind == "object" && self.additional_properties.is_none()
    }
}

impl Document {
    /// Reads the bytes of a file.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err(Error::Encoding);
        }
        let document: Self = serde_json::from_str(&text)?;
        let host = document.root().0;
        if host.is_empty() || !host.chars().all(|c| c.is_ascii_alphanumeric() || "-.:".contains(c)) {
            return Err(Error::RootUrl(document.root_url));
        }
        if document.features.iter().any(|feature| feature == "dataWrapper") {
            return Err(Error::DataWrapper);
        }
        Ok(document)
    }

    /// The host of `rootUrl`, and its path.
    fn root(&self) -> (&str, &str) {
        let (_, rest) = self.root_url.split_once("://").unwrap_or_default();
        rest.split_once('/').unwrap_or((rest, ""))
    }

    pub(crate) fn host(&self) -> &str {
        self.root().0
    }

    /// The segments that come before a method's own path.
    pub(crate) fn base_segments(&self) -> impl Iterator<Item = &str> {
        self.root().1.split('/').chain(self.service_path.split('/')).filter(|segment| !segment.is_empty())
    }

    pub(crate) fn origin(&self) -> String {
        let revision = self.revision.as_ref().map(|revision| format!(", revision {revision}")).unwrap_or_default();
        format!("From the Discovery document of {} {}{revision}.", self.name, self.version)
    }
}
