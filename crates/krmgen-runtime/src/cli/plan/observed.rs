//! Actual state that does not come from the service: from a file, or of what does not exist yet.

use std::collections::HashMap;
use std::path::Path;

use async_trait::async_trait;
use krmgen_kind::ResourceName;
use prost_reflect::{DeserializeOptions, DynamicMessage, MessageDescriptor};
use serde_json::Value;

use crate::catalog::LoadedKind;
use crate::cli::error::Error;
use crate::cli::input::read_documents;
use crate::cloud::{Failure, Reader};
use crate::iam::target_of;

/// Resources as proto JSON, by name.
pub struct ObservedFile(HashMap<String, Value>);

impl ObservedFile {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let (file, documents) = read_documents(path).map_err(|mistake| Error::Input(vec![mistake]))?;
        let (mut resources, mut mistakes) = (HashMap::new(), Vec::new());
        if documents.is_empty() {
            mistakes.push(format!("{file}: is empty; to say that no resource exists, write []"));
        }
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
        let message = message_at(self.kind, name);
        let parse = |json| DynamicMessage::deserialize_with_options(message, json, &options);
        let identity = &self.kind.definition.identity;
        let respelt = || {
            let mut all = self.file.0.iter().filter(|_| identity.service_name.is_some());
            all.find(|(stated, _)| identity.parse(stated).is_ok_and(|it| it == *name)).map(|(_, resource)| resource)
        };
        self.file.0.get(name.as_str()).or_else(respelt).map(parse).transpose().map_err(Failure::unreadable)
    }
}

/// What lies under a resource that the same plan creates: only what comes with that, and is blank.
pub struct Fresh<'a>(pub &'a LoadedKind);

#[async_trait]
impl Reader for Fresh<'_> {
    async fn get(&self, name: &ResourceName) -> Result<Option<DynamicMessage>, Failure> {
        let exists_by_itself = self.0.definition.methods.create.is_none() || self.0.definition.policy().is_some();
        Ok(exists_by_itself.then(|| DynamicMessage::new(message_at(self.0, name))))
    }
}

/// The type of the resource, or of the policy, that has this name.
fn message_at(kind: &LoadedKind, name: &ResourceName) -> MessageDescriptor {
    let target = kind.definition.policy().and_then(|rules| target_of(rules, name.as_str()));
    let policy = target.and_then(|(target, _)| kind.pool.get_message_by_name(&target.policy.message));
    policy.unwrap_or_else(|| kind.message.clone())
}
