//! Whether a write is the one that a person approved. docs/approving.md has the rules.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::binding::Binding;
use super::step::Write;

/// What a plan does to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Intention {
    Create,
    Undelete,
    Update,
    Replace,
    Delete,
}

/// A plan, as digests of what it rests on. The record holds one for as long as it is being carried out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Proposal {
    pub intention: Intention,
    /// Of all that the object asks for.
    pub goal: String,
    /// Of each thing that is overwritten or deleted. None once a write of this plan has changed it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, Option<String>>,
    /// Of the whole resource, which has to be as it was only for the first write.
    #[serde(skip)]
    pub resource: String,
}

/// The last approval that was used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Approval {
    /// It goes into the next digest, so that no approval counts twice.
    digest: String,
    /// None once the resource is as the spec says.
    #[serde(skip_serializing_if = "Option::is_none")]
    under_way: Option<Proposal>,
}

/// The first 128 bits of SHA-256, in hex.
pub fn digest(text: &str) -> String {
    format!("{:032x}", Sha256::digest(text).iter().take(16).fold(0, |all, byte| all << 8 | u128::from(*byte)))
}

impl Intention {
    pub fn of(write: &Write) -> Self {
        match write {
            Write::Create(_) => Self::Create,
            Write::Undelete(_) => Self::Undelete,
            Write::Update(_) => Self::Update,
            Write::Replace(_) => Self::Replace,
            Write::Delete(_) => Self::Delete,
        }
    }
}

impl Proposal {
    /// Whether `next` only goes on with this plan, as a retry or as a later call of it.
    fn covers(&self, next: &Self, binding: &Binding) -> bool {
        use Intention::{Create, Delete, Replace, Undelete, Update};
        let is_known = |(name, part)| self.parts.get(name).is_some_and(|known| known.is_none() || known == part);
        self.goal == next.goal
            && match (self.intention, next.intention) {
                (Create, Create) => matches!(binding, Binding::Creating(_)),
                (Create | Undelete, Update) | (Undelete, Undelete) | (Replace, Create) => true,
                (Update, Update) | (Delete, Delete) => next.parts.iter().all(is_known),
                (Replace, Replace) => binding.is_replacing() && next.parts.iter().all(is_known),
                _ => false,
            }
    }
}

impl Approval {
    pub fn is_empty(&self) -> bool {
        self.digest.is_empty()
    }

    pub fn is_under_way(&self) -> bool {
        self.under_way.is_some()
    }

    /// The digest that the object must carry for `proposal` to be written.
    pub fn digest_for(&self, proposal: &Proposal, binding: &Binding) -> String {
        if self.under_way.as_ref().is_some_and(|begun| begun.covers(proposal, binding)) {
            return self.digest.clone();
        }
        digest(&serde_json::json!([self.digest, proposal, proposal.resource]).to_string())
    }

    /// What to store before the write is sent. None unless `given` approves it.
    pub fn grant(&self, proposal: &Proposal, binding: &Binding, given: Option<&str>) -> Option<Self> {
        let digest = Some(self.digest_for(proposal, binding)).filter(|needed| Some(needed.as_str()) == given)?;
        // With its create, a replacement has used up its Delete.
        let goes_on = digest == self.digest && proposal.intention != Intention::Create;
        let begun = || Some(Proposal { resource: String::new(), ..proposal.clone() });
        Some(Self { digest, under_way: if goes_on { self.under_way.clone() } else { begun() } })
    }

    /// The service has accepted a write of these parts, which may take further calls.
    pub fn wrote(&mut self, parts: &[String]) {
        let all = self.under_way.iter_mut().flat_map(|begun| &mut begun.parts);
        all.filter(|(name, _)| parts.contains(name)).for_each(|(_, part)| *part = None);
    }

    pub fn finish(&mut self) {
        self.under_way = None;
    }
}
