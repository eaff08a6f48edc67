//! Actual state from a file, in place of the service.

use std::collections::HashMap;
use std::path::Path;

use async_trait::async_trait;
use krmgen_kind::ResourceName;
use prost_reflect::{DeserializeOptions, DynamicMessage};
use serde_json::Value;

use super::error::Error;
use super::manifest::read_documents;
use crate::catalog::LoadedKind;
use crate::cloud::{Failure, Reader};
use crate::iam::target_of;

/// Resources as proto JSON, by name.
pub struct ObservedFile(HashMap<String, Value>);

impl ObservedFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (file, documents) = read_documents(path).map_err(|mistake| Error::Input(vec![mistake]))?;
        let (mut resources, mut mistakes) = (HashMap::new(), Vec::new());
        for document in documents {
            let mut mistake = |path: &str| {
                let expected = r#"[{"name": "<resource name>", "resource": {<proto JSON>}}]"#;
                mistakes.push(format!("{file}:{}: must have the form {expected}", document.line(path)));
            };
            if !document.value.is_array() {
                mistake("");
            }
            for (index, entry) in document.value.as_array().into_iter().flatten().enumerate() {
                match entry["name"].as_str().filter(|_| entry["resource"].is_object()) {
                    Some(name) => {
                        drop(resources.insert(ResourceName::relative(name).to_owned(), entry["resource"].clone()));
                    }
                    None => mistake(&format!("[{index}]")),
                }
            }
        }
        if mistakes.is_empty() { Ok(Self(resources)) } else { Err(Error::Input(mistakes)) }
    }

    pub fn of<'a>(&'a self, kind: &'a LoadedKind) -> impl Reader {
        KindReader { file: self, kind }
    }
}

struct KindReader<'a> {
    file: &'a ObservedFile,
    kind: &'a LoadedKind,
}

#[async_trait]
impl Reader for KindReader<'_> {
    async fn get(&self, name: &ResourceName) -> Result<Option<DynamicMessage>, Failure> {
        // The service may be newer than our protos.
        let options = DeserializeOptions::new().deny_unknown_fields(false);
        let target = self.kind.definition.policy().and_then(|rules| target_of(rules, name.as_str()));
        let policy = target.and_then(|(target, _)| self.kind.pool.get_message_by_name(&target.policy.message));
        let message = policy.unwrap_or_else(|| self.kind.message.clone());
        let parse = |json| DynamicMessage::deserialize_with_options(message, json, &options);
        let identity = &self.kind.definition.identity;
        let respelt = || {
            let mut all = self.file.0.iter().filter(|_| identity.service_name.is_some());
            all.find(|(stated, _)| identity.parse(stated).is_ok_and(|it| it == *name)).map(|(_, resource)| resource)
        };
        self.file.0.get(name.as_str()).or_else(respelt).map(parse).transpose().map_err(Failure::unreadable)
    }
}
