//! Kinds that are a part of a document which others edit too.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Definition, Method, Reference, is_default};

/// What a kind is a part of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    Element(Element),
    Policy(PolicyRules),
}

impl Part {
    /// What stands for a verb that the runtime carries out on the document, since no method of the service does.
    pub fn edit(verb: &str) -> Method {
        Method { name: verb.to_owned(), ..Method::default() }
    }

    /// Whether [`Self::edit`] made `method`. The name of a real one has its service before it.
    pub fn is_edit(method: &Method) -> bool {
        !method.name.contains('.')
    }
}

/// One element of a list in another kind's resource. Its name is that resource's, a collection, and its key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Element {
    /// The other kind, with only its Get and the update that takes the list.
    pub document: Box<Definition>,
    /// The proto path of the list or the map.
    pub field: String,
    /// The field of an element that holds its id. It is empty for a map, whose keys are the ids, and may be for a list
    /// of strings, whose last segments are.
    pub key: String,
    /// Whether an update changes only the entries of the map that it holds, and removes those that are empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub merged: bool,
}

/// Entries of an IAM policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyRules {
    pub role: PolicyRole,
    /// By the `kind` of a `resourceRef`.
    pub targets: BTreeMap<String, PolicyTarget>,
    /// By their field in `memberFrom`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub members: BTreeMap<String, MemberSource>,
}

impl PolicyRules {
    /// Its objects name their policy by the target's name, this word and the target's kind.
    pub const COLLECTION: &str = "iamPolicy";

    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        let members = self.members.values().flat_map(|source| source.by_type.values());
        self.targets.values().map(|target| &target.reference).chain(members)
    }
}

/// How much of a policy an object speaks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PolicyRole {
    /// One grant.
    Member,
    /// Some grants.
    Partial,
    /// All grants, and all audit configs if it lists any.
    Whole,
    /// The audit config of one service.
    Audit,
}

/// A kind whose resources have a policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyTarget {
    #[serde(default, skip_serializing_if = "is_default")]
    pub reference: Reference,
    /// The policy, as a resource with the target's name, a Get and an Update.
    pub policy: Definition,
    /// The target itself, with only its Get, if more than NOT_FOUND shows it gone or its name is made from its id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resource: Option<Definition>,
}

/// A kind whose objects tell a member.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberSource {
    /// By the `type` that the reference gives, which is empty if it takes none.
    pub by_type: BTreeMap<String, Reference>,
    /// Put before a value that lacks it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prefix: String,
}
