//! `resource.yaml`, less the sections that have modules of their own.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    AbsenceConfig, AbsentWhenConfig, AddedField, AnnotationEffectConfig, BusyConfig, Convention, CrdConfig, ExtraField,
    FieldConfig, HealthConfig, IdentityConfig, MaskConfig, MessageConfig, MethodsConfig, OnRemove, PartConfig,
    SoftDeleteConfig,
};

/// A setting that `false` turns off.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Switch<T> {
    Flag(bool),
    Set(T),
}

impl<T: Clone + Default> Switch<T> {
    /// The settings, unless it is off.
    pub(crate) fn on(&self) -> Option<T> {
        match self {
            Self::Flag(on) => on.then(T::default),
            Self::Set(settings) => Some(settings.clone()),
        }
    }
}

/// What the protos do not say about a kind, in `resource.yaml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ResourceConfig {
    /// The Kubernetes kind, such as `LibraryBook`.
    pub kind: Option<String>,
    /// The full name of the resource message.
    pub message: Option<String>,
    /// For a standalone kind, in place of `message`: the message that is its spec. Paths into it start with `spec.`.
    pub spec_message: Option<String>,
    /// For a standalone kind, in place of `message`: the message that is its status. Paths into it start with `status.`.
    pub status_message: Option<String>,
    /// Presets of `krmgen.yaml` to start from, in order.
    pub presets: Vec<String>,
    /// The CRD's names and columns.
    pub crd: CrdConfig,
    /// Words to spell this way in field names, such as `ID` or `MiB`, except at the start of a name.
    pub acronyms: Vec<String>,
    /// The style of its API. Inferred: an API with no resource names is `plain`.
    pub convention: Option<Convention>,
    /// How the spec gives the resource's name.
    pub identity: IdentityConfig,
    /// Makes the kind a part of a document that others edit too.
    pub part: Option<PartConfig>,
    /// The methods, where they are not standard.
    pub methods: MethodsConfig,
    /// The proto path of the token that an update sends back, so that it fails if the resource has changed since it was read. Inferred from `etag`, `fingerprint` and the like.
    pub token: Option<String>,
    /// Whether the service looks for the token in the header `If-Match`, and not in the body.
    pub token_in_header: bool,
    /// Takes the place of the service's `regionalEndpoint`. With `true` that one is used, and with `false` the global host.
    pub regional_endpoint: Option<Switch<String>>,
    /// How the service wants its update mask.
    pub mask: MaskConfig,
    /// Errors of Get and Delete that mean that the resource does not exist, besides `NOT_FOUND`.
    pub absent: Vec<AbsenceConfig>,
    /// Errors of a write or its operation that mean that the resource or its parent is busy or in use, besides the usual reasons. The object waits, and does not fail.
    pub busy: Vec<BusyConfig>,
    /// What a Get returns for a resource that does not exist, if it succeeds.
    pub absent_when: Option<AbsentWhenConfig>,
    /// With `false`, a new object waits only until its referents exist. That is for one which they need to be Ready.
    pub wait_for_ready: Option<bool>,
    /// Whether several objects may name one resource, which then stays while any of them does. It must have no update.
    pub shared: bool,
    /// The kind's own annotations, by name under the domain, with what each value does. Any other value blocks.
    pub annotations: BTreeMap<String, BTreeMap<String, AnnotationEffectConfig>>,
    /// How long after a create a Get may still find nothing.
    pub create_grace_seconds: Option<u32>,
    /// What marks a deleted resource that Get still returns. Inferred where there is an Undelete method.
    pub soft_delete: Option<Switch<SoftDeleteConfig>>,
    /// How `metadata.labels` reach the resource. Inferred from a `labels` map.
    pub labels: Option<Switch<LabelsConfig>>,
    /// What happens to a scalar that is removed from the spec, unless its own `onRemove` says. By default `reset`.
    pub on_remove: Option<OnRemove>,
    /// The same for a singular message. `keep` suits a service to which a message that is left out means no change.
    pub on_remove_message: Option<OnRemove>,
    /// How the resource says whether it works. Inferred from its state and its `reconciling` flag.
    pub health: Option<Switch<HealthConfig>>,
    /// Whether objects may publish fields to a Secret or a ConfigMap. The manager's role then lets it write those.
    pub outputs: bool,
    /// A value that only the reply to a create holds, such as a private key, to store in a Secret.
    pub issued_secret: Option<super::IssuedSecretConfig>,
    /// The name of a controller that has this kind already. Its objects are left alone unless they opt in.
    pub legacy_controller: Option<String>,
    /// Settings by proto path (`cover.url`), or by `Message.field` wherever that message is used.
    pub fields: BTreeMap<String, FieldConfig>,
    /// Fields to show in status although they are not output-only, or to show differently there. Keyed like `fields`.
    pub status: BTreeMap<String, FieldConfig>,
    /// Settings by message, wherever it is used. The resource's own message stands for the spec.
    pub messages: BTreeMap<String, MessageConfig>,
    /// Fields that are not in the message, by their path under `spec.` or `status.`.
    pub extra_fields: BTreeMap<String, ExtraField>,
    /// Fields to treat as the message's own, by proto name. `fields` and `methods` can then name them.
    pub added_fields: BTreeMap<String, AddedField>,
    /// What the mock fills in, by top-level proto field. It may hold parts of the name, `{selfName}`, `{number}` and `{projectNumber}`.
    pub mock_values: BTreeMap<String, String>,
}

/// How `metadata.labels` reach the resource. With `false`, the map is an ordinary spec field.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct LabelsConfig {
    /// The proto path of a map of strings. By default `labels`, `user_labels` or `resource_labels`. List it in `fields` to have it in the spec too.
    pub field: Option<String>,
    /// Labels that go along with every write. By default `managed-by-<first word of the domain>: "true"`.
    pub managed_by: Option<BTreeMap<String, String>>,
    /// Whether Create leaves them out, and the update that follows sends them.
    pub sent_after_create: bool,
    /// Keys that the service owns. A trailing `*` matches any rest.
    pub service_keys: Vec<String>,
    /// What the service accepts as a key. By default lower-case letters, digits, `-` and `_`, up to 63.
    pub key_pattern: Option<String>,
    /// What the service accepts as a value. By default like a key, or empty.
    pub value_pattern: Option<String>,
}
