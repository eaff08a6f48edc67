//! The smallest thing that a policy says, and when two spellings say the same.

use std::collections::BTreeSet;
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Serialize;
use sha2::{Digest as _, Sha256};

/// The same for every spelling of an entry. Sync records hold these, so how one is made must never change.
pub type Digest = String;
pub type Digests = BTreeSet<Digest>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Entry {
    Grant {
        role: String,
        condition: Option<Condition>,
        member: String,
    },
    /// Calls of this type to this service are logged. With a member, that one's are not.
    Audit {
        service: String,
        log_type: String,
        exempted: Option<String>,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Condition {
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    pub expression: String,
}

impl Entry {
    pub fn member(&self) -> Option<&str> {
        match self {
            Self::Grant { member, .. } => Some(member),
            Self::Audit { exempted, .. } => exempted.as_deref(),
        }
    }

    /// Whether the service has marked its member as deleted.
    pub fn is_of_deleted_member(&self) -> bool {
        self.member().is_some_and(|member| member.starts_with(DELETED))
    }

    pub fn digest(&self) -> Digest {
        let member = self.member().map(canonical).unwrap_or_default();
        let texts: Vec<&str> = match self {
            Self::Grant { role, condition: None, .. } => vec!["grant", role, &member],
            Self::Grant { role, condition: Some(it), .. } => {
                vec!["grant", role, &member, &it.title, &it.description, &it.expression]
            }
            Self::Audit { service, log_type, .. } => vec!["audit", service, log_type, &member],
        };
        let mut hasher = Sha256::new();
        for text in texts {
            hasher.update(format!("{}:{text}", text.len()));
        }
        BASE64_URL_SAFE_NO_PAD.encode(&hasher.finalize()[..12])
    }

    /// Whether an error's text names its member, as a whole word.
    pub fn is_named_in(&self, text: &str) -> bool {
        let Some(member) = self.member() else { return false };
        let address = member.split_once(':').map_or(member, |(_, address)| address);
        let words = text.split(|c: char| c.is_whitespace() || "\"'`,;()[]<>".contains(c));
        words.map(|word| word.trim_end_matches(['.', ':'])).any(|word| {
            word.eq_ignore_ascii_case(member) || (address.contains('@') && word.eq_ignore_ascii_case(address))
        })
    }
}

const DELETED: &str = "deleted:";

/// A service folds the case of an address, and turns a member that is deleted into `deleted:MEMBER?uid=N`.
fn canonical(member: &str) -> String {
    let deleted = member.strip_prefix(DELETED);
    let member = deleted.map_or(member, |rest| rest.rsplit_once("?uid=").map_or(rest, |(member, _)| member));
    match member.split_once(':') {
        // The subject of a federated identity keeps its case.
        Some((sort, address)) if !sort.starts_with("principal") => format!("{sort}:{}", address.to_lowercase()),
        _ => member.to_owned(),
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Grant { role, member, condition: None } => write!(f, "{role} for {member}"),
            Self::Grant { role, member, condition: Some(it) } => write!(f, "{role} for {member} if {:?}", it.title),
            Self::Audit { service, log_type, exempted: None } => write!(f, "{log_type} logs of {service}"),
            Self::Audit { service, log_type, exempted: Some(member) } => {
                write!(f, "no {log_type} logs of {service} for {member}")
            }
        }
    }
}
