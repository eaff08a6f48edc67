//! `resource.yaml`, less its field settings.

use std::collections::BTreeMap;

use krmgen_kind::IdForm;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{
    AbsentWhenConfig, AddedField, AnnotationEffectConfig, ExternalDocs, ExtraField, FieldConfig, HealthConfig,
    MessageConfig, OnRemove, OperationConfig, PartConfig, RefConfig, ScaleConfig, UpdateStyleConfig,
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

/// The CRD's names and columns.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct CrdConfig {
    /// By default `<service folder>.<domain>`, or the domain for a standalone kind. A name with no dot gets the domain added.
    pub group: Option<String>,
    /// The version that is stored. By default `v1alpha1`.
    pub version: Option<String>,
    /// Further versions to serve, with the same schema.
    pub other_versions: Vec<String>,
    /// The served versions that are deprecated, each with the warning that its users get.
    pub deprecated_versions: BTreeMap<String, String>,
    /// By default the lower-case plural of the kind.
    pub plural: Option<String>,
    /// Short names for kubectl. `{singular}` and `{plural}` stand for the kind's own.
    pub short_names: Vec<String>,
    /// Categories for kubectl.
    pub categories: Vec<String>,
    /// Whether objects have no namespace.
    pub cluster_scoped: bool,
    /// Columns for `kubectl get`, after the standard ones.
    pub printer_columns: Vec<PrinterColumn>,
    /// Whether outputs stand directly under `status`, not under `status.observedState`.
    pub flat_status: bool,
    /// Paths under `spec` that the CRD does not require, although the service or the name does.
    pub optional: Vec<String>,
    /// Whether an object must have a `spec`. By default it must when a field directly under `spec` is required.
    pub require_spec: Option<bool>,
    /// The kind's description, in place of the message's comment.
    pub description: Option<String>,
    /// A link to more about the kind.
    pub external_docs: Option<ExternalDocs>,
    /// Whether the API server also checks formats, oneofs, list types, immutable fields and `buf.validate` rules,
    /// as the protos and the
    /// fields' settings imply them. True by default. The controller checks oneofs and immutable fields either way.
    pub infer_validation: Option<bool>,
    /// Whether the API server lets an edit of an immutable field through, so that an object can ask for a replacement.
    pub allow_replacement: bool,
    /// Whether a recursive message is an error, and not a warning.
    pub strict: bool,
    /// The scale subresource.
    pub scale: Option<ScaleConfig>,
    /// Whether there is a status subresource. True by default, and only a standalone kind can do without.
    pub status_subresource: Option<bool>,
}

/// A column of `kubectl get`.
#[derive(Clone, Debug, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PrinterColumn {
    /// The heading.
    pub name: String,
    /// Such as `.spec.author`.
    pub json_path: String,
    /// How the value is shown. By default as the schema has it.
    #[serde(rename = "type")]
    pub column_type: Option<ColumnType>,
    /// Above 0, it is shown only with `-o wide`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<u16>,
}

/// How a column's value is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ColumnType {
    #[default]
    String,
    Integer,
    Number,
    Boolean,
    Date,
}

/// How the spec gives the resource's name.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct IdentityConfig {
    /// The forms of the name. By default those of the `google.api.resource` annotation, else of Get's HTTP path. Of a global, a regional and a zonal collection, they pick some.
    pub patterns: Vec<String>,
    /// Who picks the id. Inferred from Create's request and the name field.
    pub id: Option<IdPicker>,
    /// The proto path, in Create's reply, of an id that the service picks, where the reply does not hold the resource.
    pub id_in_reply: Option<String>,
    /// How an id that holds a `/` stands in the name. By default no id may hold one.
    pub id_form: Option<IdFormConfig>,
    /// How the id in the name is made from the one in the spec, such as `{id}@{farm}.example.com`.
    pub id_template: Option<String>,
    /// The same for the parent's id. A bare id that fits it gives those variables too.
    pub parent_id_template: Option<String>,
    /// How the service spells the name, where that fits no pattern, such as `laws/{escapedParent}/rules/{id}`.
    pub service_name: Option<String>,
    /// The proto field that holds the resource's folder or organization. Their annotations fill it if the spec does not.
    pub parent_field: Option<String>,
    /// The spec field that holds the id. By default `resourceID`.
    pub id_field: Option<String>,
    /// Where each variable of the name comes from.
    pub variables: BTreeMap<String, VariableConfig>,
    /// The fields of the message that hold the name or a part of it.
    pub fields: BTreeMap<String, InputConfig>,
    /// Whether Create's body carries those fields. Inferred.
    pub sent_at_create: Option<bool>,
    /// The field under `status` where another controller left the name, such as `selfLink`.
    pub legacy_status_field: Option<String>,
    /// Proto paths whose values tell a resource from its siblings, to find one with a server-assigned id again.
    pub unique_key: Vec<String>,
}

/// The style of an API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Convention {
    /// Resources have names such as `shelves/1/books/2`, as in the AIPs and in converted REST APIs.
    Named,
    /// Resources have ids, and a field is in the spec if Create or Update can carry it.
    Plain,
}

/// Who picks the id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum IdPicker {
    Client,
    Server,
}

/// How an id that holds a `/` stands in the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum IdFormConfig {
    /// With `%2F` for each `/`.
    Escaped,
    /// As it is.
    Path,
    /// As it is, with a `/` at the end, which is added if it is missing.
    Folder,
}

impl From<IdFormConfig> for IdForm {
    fn from(config: IdFormConfig) -> Self {
        match config {
            IdFormConfig::Escaped => Self::Escaped,
            IdFormConfig::Path => Self::Path,
            IdFormConfig::Folder => Self::Folder,
        }
    }
}

/// Where a variable of the name comes from.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct VariableConfig {
    /// The spec field, which may be dotted.
    pub name: Option<String>,
    /// Makes the field a reference that gives this variable and those before it. `false` makes it a string.
    #[serde(rename = "ref")]
    pub reference: Option<Switch<RefConfig>>,
    /// Whether a string field gives this variable and those before it, as a whole name. With `ref: {format: "{id}"}`
    /// it is a string of which only the last segment counts.
    pub whole: bool,
    /// The value when the spec has none.
    pub default: Option<String>,
    /// A constant, in place of a spec field.
    pub value: Option<String>,
    /// Whether the CRD requires the field. By default it does when every form of the name needs it.
    pub required: Option<bool>,
}

/// The methods, where they are not standard. `false` leaves one out.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct MethodsConfig {
    /// Reads the resource. It may be a List, in which the resource is looked for unless the request names it.
    pub get: Option<MethodConfig>,
    /// Reads the resources under a parent.
    pub list: Option<Switch<MethodConfig>>,
    /// Whether List leaves fields out, so that it serves only to find names. Inferred where its items are of another message.
    pub lists_stubs: bool,
    /// With `false`, the resource exists by itself.
    pub create: Option<Switch<MethodConfig>>,
    /// Without it, an edit blocks.
    pub update: Option<Switch<MethodConfig>>,
    /// Without it, deleting the object releases the resource.
    pub delete: Option<Switch<MethodConfig>>,
    /// Whether `delete` is sent only with the `force-destroy` annotation. Otherwise the resource is kept.
    pub delete_needs_force: bool,
    /// Brings back a soft-deleted resource whose name an object asks for. It is used only if set, and never for a credential.
    pub undelete: Option<Switch<MethodConfig>>,
    /// Methods of their own for some fields. They run in order, after the inferred ones and before Update.
    pub routes: Vec<RouteConfig>,
    /// Edits for which the resource must be stopped.
    pub stop_for: Option<super::lives::StopConfig>,
    /// The method that reads an operation. Inferred.
    pub poll: Option<String>,
    /// How to follow an operation, over what is inferred. With `false`, a write has ended once it has replied.
    pub operation: Option<Switch<OperationConfig>>,
    /// What an Update with no mask does with the fields that its JSON leaves out. Inferred from its verb and its comment.
    pub update_style: Option<UpdateStyleConfig>,
    /// Further methods that the hooks call.
    pub extra: Vec<String>,
}

/// One method.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct MethodConfig {
    /// `Method`, `Service.Method`, or the full name.
    pub name: Option<String>,
    /// What goes in fields of the request, over what is inferred.
    pub request: BTreeMap<String, InputConfig>,
}

/// A method that changes some fields.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RouteConfig {
    /// The proto paths that it changes, through singular messages. A field goes by the nearest route above it. Where no route `sets` a nested field's value, Update does.
    pub fields: Vec<String>,
    /// `Method`, `Service.Method`, or the full name.
    pub name: String,
    /// What goes in fields of the request, over what is inferred.
    #[serde(default)]
    pub request: BTreeMap<String, InputConfig>,
    /// The value that the method gives its one field: a flag, an enum or a string. Each other value needs a route of its own.
    pub sets: Option<Value>,
    /// Whether it runs before the routes that are inferred.
    #[serde(default)]
    pub first: bool,
}

/// What goes in a field.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum InputConfig {
    /// Nothing, whatever is inferred.
    None,
    /// The resource's name.
    Name,
    /// The name of its parent.
    Parent,
    /// The last segment of its name.
    Id,
    /// The resource.
    Body,
    /// The update mask.
    Mask,
    /// An id by which the service can tell a repeated request.
    RequestId,
    /// The etag of the last read.
    Etag,
    /// True with the `force-destroy` annotation.
    Force,
    /// In a poll: the operation's name.
    Operation,
    /// The value of the object's annotation of this name, under the project's domain.
    Annotation(String),
    /// A variable of the name.
    Variable(String),
    /// Text that may hold `{id}`, `{shortId}`, `{parent}`, `{escapedParent}`, variables of the name and top-level fields.
    Text(String),
    /// One of several such texts, by the value of a spec field.
    TextBy {
        /// The path under `spec`.
        spec: String,
        /// The text for each value.
        cases: BTreeMap<String, String>,
        /// The text for any other value, or none.
        otherwise: String,
    },
    /// The value at a proto path of the resource.
    Field(String),
    /// In a route: the elements that an edit adds to this top-level list. A singular field takes one at a time.
    Added(String),
    /// The same for those that it removes. A string takes the element's field of the same name.
    Removed(String),
    /// The value at a path under `spec`.
    Spec(String),
    /// A constant, as proto JSON.
    Value(Value),
    /// True with the `force-destroy` annotation, or when a spec field has a value.
    ForceWhen {
        /// The path under `spec`.
        spec: String,
        /// The value that forces.
        equals: Value,
    },
}

/// How the service wants its update mask.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct MaskConfig {
    /// Whether paths have JSON names, not proto names.
    pub camel_case: bool,
    /// Text before each path, such as `book.`.
    pub prefix: String,
    /// Proto paths of messages that the mask must not name whole, but by their fields.
    pub descend: Vec<String>,
    /// Proto paths of messages beneath which the mask names only leaves, at any depth. `*` is the whole resource.
    pub leaves: Vec<String>,
    /// Fields of Update's request, filled from the spec, that take effect only when the mask names them.
    pub options: Vec<String>,
    /// Whether each call may change only one path. It holds for a merge patch too.
    pub one_at_a_time: bool,
    /// The only top-level fields that Update takes. The others become immutable.
    pub only: Vec<String>,
}

/// An error that means that the resource does not exist.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AbsenceConfig {
    /// Such as `PERMISSION_DENIED`.
    pub code: String,
    /// Text that the error's message must hold. Give it wherever you can: a real denial is not an absence.
    pub message: Option<String>,
}

/// An error that means that a write has to wait.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BusyConfig {
    /// Such as `FAILED_PRECONDITION`.
    pub code: String,
    /// Text that the error's message must hold. Give it wherever you can: a mistake in the spec does not pass with time.
    pub message: Option<String>,
}

/// What marks a deleted resource.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct SoftDeleteConfig {
    /// The proto path.
    pub field: Option<String>,
    /// The enum values that mean deleted. With none, the field being set does.
    pub values: Vec<String>,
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
