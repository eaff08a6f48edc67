//! What the generator tells the runtime and the mock about a kind: plain data, with every inference already made.
//!
//! A project's generator and runtime always match, so this format is not stored by users and may change freely.
//!
//! A *proto path* is dotted field names from the resource message, such as `replication.user_managed.replicas.location`.
//! Lists and maps add no step to it. A *spec path* is the same over KRM names, without the leading `spec.`.

mod collections;
mod coverage;
mod descriptors;
mod identity;
pub mod journal;
mod layout;
mod lives;
mod methods;
mod part;
mod protocol;
pub mod rbac;
mod rules;
mod sensitive;
mod template;
mod text;

use std::collections::BTreeMap;

pub use collections::{Collection, Scope};
pub use descriptors::{element_kind, find_method};
pub use identity::{Container, IdSource, Identity, NameForm, NamePart};
use krmgen_kind::health::{Category, Health};
pub use layout::{Field, FieldDefault, Layout, Object, ObjectId, Reference, ReferentName, Shape, Source, Target};
pub use lives::{AnnotationEffect, Derivation, Issued, IssuedInStatus, SideRead, Stop, Vacancy, parent_in};
pub use methods::{Absence, Input, Mask, Method, Methods, SoftDelete, UpdateRoute};
pub use part::{Element, MemberSource, Part, PolicyRole, PolicyRules, PolicyTarget};
use prost_reflect::{DescriptorError, DescriptorPool};
pub use protocol::{
    Completion, HttpBody, HttpRule, OperationError, OperationRules, Protocol, RoutingParameter, Rpc, Transport,
    UpdateStyle,
};
pub use rules::{FieldRules, Rules, fill_default};
pub use sensitive::names_a_credential;
use serde::{Deserialize, Serialize};
pub use template::{Glob, Template, TemplateError, TemplatePart};
pub use text::{Text, Wording, Words};

/// One kind. That of a part's document has only what it takes to call the service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: String,
    /// The storage version.
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub plural: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster_scoped: bool,
    /// The prefix of annotations and finalizers, such as `example.com`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub domain: String,
    /// Whether it stands in for a kind of Config Connector's, and honours what that leaves in a cluster.
    #[serde(default, skip_serializing_if = "is_default")]
    pub config_connector: bool,
    /// The full name of the resource message.
    pub message: String,
    pub endpoint: Endpoint,
    pub identity: Identity,
    pub methods: Methods,
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: Protocol,
    /// None for a whole resource.
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: Option<Part>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: Option<Labels>,
    /// The proto path of the concurrency token, such as `etag`. A method may have another, in [`Rpc::token`].
    #[serde(default, skip_serializing_if = "is_default")]
    pub etag: Option<String>,
    /// The top-level field that holds the time of the last change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub update_time: Option<String>,
    /// Whether a scalar that is removed from the spec keeps its value, where its rules do not say.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep_removed_scalars: bool,
    /// The same for a singular message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep_removed_messages: bool,
    /// None for a kind that is ready once it exists.
    #[serde(default, skip_serializing_if = "is_default")]
    pub health: Option<HealthRules>,
    /// Whether its objects may publish fields to a Secret or a ConfigMap.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outputs: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub issued: Option<Issued>,
    /// The controller that has its objects, unless they opt in.
    #[serde(default, skip_serializing_if = "is_default")]
    pub legacy_controller: Option<String>,
    /// How to name referents whose status does not, by the name of their CRD.
    #[serde(default, skip_serializing_if = "is_default")]
    pub referent_names: BTreeMap<String, ReferentName>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Rules,
    #[serde(default, skip_serializing_if = "is_default")]
    pub layout: Layout,
    /// The part of the CRD's schema that limits values, for `plan`. Null if there is none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: serde_json::Value,
}

impl Definition {
    /// None unless it is one of the IAM kinds.
    pub fn policy(&self) -> Option<&PolicyRules> {
        if let Some(Part::Policy(rules)) = &self.part { Some(rules) } else { None }
    }

    /// The references that its spec can hold.
    pub fn references(&self) -> Vec<&Reference> {
        rbac::Inputs::of(self).references
    }

    /// The proto paths of all its concurrency tokens.
    pub fn tokens(&self) -> impl Iterator<Item = &String> {
        self.etag.iter().chain(self.protocol.methods.values().filter_map(|rpc| rpc.token.as_ref()))
    }

    /// Whether the method with this full name is the kind's Get, its List, its poll or the read of an added field.
    pub fn only_reads(&self, method: &str) -> bool {
        let side_reads = self.methods.side_reads.iter().map(|read| &read.method);
        let reads = side_reads.chain(&self.methods.list).chain([&self.methods.get]);
        reads.flat_map(|read| self.everywhere(read)).chain(self.polls()).any(|read| read.name == method)
    }
}

/// How a resource says whether it works.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct HealthRules {
    pub category: Category,
    /// The proto path of its state.
    #[serde(default, skip_serializing_if = "is_default")]
    pub field: Option<String>,
    /// What each state means. The others are unknown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub states: BTreeMap<String, Health>,
    /// The proto path of a flag that is set while the service is changing it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reconciling: Option<String>,
    pub grace_seconds: u32,
}

impl HealthRules {
    /// Long enough for a database to be created.
    pub const GRACE_SECONDS: u32 = 3600;
}

/// Where the service is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Endpoint {
    /// The folder of `services/` that flags name it by. None for an API that has no kinds in the project.
    #[serde(skip_serializing_if = "is_default")]
    pub service: Option<String>,
    /// `host` or `host:port`. Without one, the manager needs `--endpoint`.
    #[serde(skip_serializing_if = "is_default")]
    pub host: Option<String>,
    /// A host with `{variables}` of the resource name, such as `{location}-library.example.com`. It gives way to
    /// `host` for a form of the name that lacks one of the variables, and where a value is `global`.
    #[serde(skip_serializing_if = "is_default")]
    pub regional: Option<String>,
    /// Further values for which it gives way.
    #[serde(skip_serializing_if = "is_default")]
    pub regional_except: Vec<String>,
    /// Whether a call is charged to the project that the resource lies in, unless `--quota-project` names one.
    #[serde(skip_serializing_if = "is_default")]
    pub charges_own_project: bool,
}

impl Endpoint {
    /// After a variable of a host: a zone stands for its region.
    pub const REGION: &str = ":region";
}

/// How `metadata.labels` reach the resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Labels {
    /// The top-level map of strings. When the spec gives this field, that replaces the metadata labels.
    pub field: String,
    /// Labels that go along with every create and update, and never cause one.
    pub managed_by: BTreeMap<String, String>,
    /// Regular expressions for what the service accepts.
    pub key_pattern: String,
    pub value_pattern: String,
}

impl Labels {
    /// The key of the label that ties a resource to the object that created it.
    pub const MARKER: &str = "krmgen-object";
}

/// Decodes the descriptors of a service, over the `google/protobuf` files that they leave out.
pub fn descriptor_pool(descriptors: &[u8]) -> Result<DescriptorPool, DescriptorError> {
    let mut pool = DescriptorPool::global();
    pool.decode_file_descriptor_set(descriptors)?;
    Ok(pool)
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
