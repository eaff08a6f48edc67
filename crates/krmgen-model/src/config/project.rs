//! `krmgen.yaml` and `service.yaml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{IamConfig, QuotaProject, RefConfig, ResourceConfig, Switch, TransportConfig};

/// The settings of a project, in `krmgen.yaml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProjectConfig {
    /// The suffix of API groups, and the prefix of annotations and finalizers, such as `example.com`.
    pub domain: String,
    /// Whether the kinds stand in for Config Connector's: its contexts, its leases and the fields that it wrote are honoured.
    #[serde(default)]
    pub config_connector: bool,
    /// The controller's binary.
    #[serde(default)]
    pub manager: ManagerConfig,
    /// Where the protos come from.
    #[serde(default)]
    pub protos: ProtoConfig,
    /// Where krmgen's libraries come from. By default they are written to `vendor/krmgen`.
    pub runtime: Option<RuntimeSource>,
    /// Whether generated files hold the protos' comments. `krmgen crds` has them either way. True by default.
    pub comments: Option<bool>,
    /// Whether each managed kind has a `crd.generated.yaml`. Without those, the tests run `krmgen crds`. True by default.
    pub crd_files: Option<bool>,
    /// Crates of your own, to be members of the Cargo workspace.
    #[serde(default)]
    pub members: Vec<String>,
    /// Settings of `resource.yaml` for every kind.
    pub defaults: Option<ResourceConfig>,
    /// Named settings of `resource.yaml`, which kinds and other presets take by listing them in `presets`.
    #[serde(default)]
    pub presets: BTreeMap<String, ResourceConfig>,
    /// Kinds that references may name, and that another controller owns.
    #[serde(default)]
    pub external_kinds: BTreeMap<String, ExternalKind>,
    /// Kinds for an operator of your own: a CRD and Rust types, and no controller.
    pub standalone: Option<StandaloneConfig>,
}

/// Kinds for an operator of your own. A project that has only these gets no workspace or manager.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StandaloneConfig {
    /// The folder to write them to, as a Rust module, such as `src/api`. It lies within the project.
    pub output: String,
    /// Whether the operator uses `krmgen-component`. Without `runtime`, the libraries then go to `vendor/krmgen`.
    #[serde(default)]
    pub components: bool,
    /// The settings of each kind, by its name.
    #[serde(default)]
    pub kinds: BTreeMap<String, ResourceConfig>,
}

/// The controller's binary.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ManagerConfig {
    /// Its name. By default `<project folder>-manager`.
    pub name: Option<String>,
}

/// Where protos come from. An import is looked for in folders, descriptor sets, Google's protos, krmgen's own
/// declarations and buf's dependencies, in that order.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ProtoConfig {
    /// Include folders, relative to the project. One with a `buf.yaml` or a `buf.work.yaml` stands for its modules.
    pub paths: Vec<String>,
    /// Further folders, whose files are read only where they are imported.
    pub imports: Vec<String>,
    /// Files and folders within `paths`, relative to the project, that are read only where they are imported. Those
    /// of a descriptor set go by their import names.
    pub exclude: Vec<String>,
    /// Files that hold a `FileDescriptorSet`, relative to the project.
    pub descriptor_sets: Vec<String>,
    /// Whether Google's protos are available, from the pinned package. With `imports`, `list` and `add --all` pass over them.
    pub googleapis: Option<Switch<GoogleapisUse>>,
}

/// What Google's protos are for, if not for their resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum GoogleapisUse {
    Imports,
}

/// A copy of krmgen to take the libraries from. It must be the version that generates.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum RuntimeSource {
    /// A checkout, relative to the project.
    Path(String),
    /// A git URL.
    Git(String),
}

/// A kind that another controller owns.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ExternalKind {
    /// Its group and version, such as `compute.example.com/v1`.
    pub api_version: String,
    /// By default the lower-case plural of the kind.
    pub plural: Option<String>,
    /// Whether its objects have no namespace.
    #[serde(default)]
    pub cluster_scoped: bool,
    /// The `resource_reference` type that it stands for, such as `compute.example.com/Network`.
    pub resource_type: Option<String>,
    /// The form of its names, such as `projects/{project}`, which makes it the target of such parents.
    pub pattern: Option<String>,
    /// Where its objects hold their name, in order. By default `status.externalRef`.
    #[serde(default)]
    pub value_from: Vec<String>,
    /// What other CRDs call references to it, such as `network` for `networkRef`. `add --match-crd` goes by these.
    #[serde(default)]
    pub ref_names: Vec<String>,
    /// The default `expand` of references to it.
    pub expand: Option<String>,
    /// The default `format` of references to it.
    pub format: Option<String>,
    /// How the spec of a Ready object gives its name, for a CRD that has no `status.externalRef`.
    pub name_from: Option<NameFrom>,
}

/// The name of another controller's object: that of its parent, and then `path`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NameFrom {
    /// The references in its spec that may give its parent, by field. With none set, the parent is its project.
    #[serde(default)]
    pub parents: BTreeMap<String, RefConfig>,
    /// Such as `floors/{floor}/shelves/{resourceID}`. Each variable is a spec field, and the last defaults to `metadata.name`.
    pub path: String,
}

/// The settings of a service, in `service.yaml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ServiceConfig {
    /// `host` or `host:port`. By default the protos' `default_host`.
    pub endpoint: Option<String>,
    /// A host with variables of the resource name, such as `{location}-library.example.com`. It is used unless a
    /// value is `global`, or the name is in a form that lacks the variable. `{location:region}` takes the region
    /// of a zone such as `eu-west1-b`.
    pub regional_endpoint: Option<String>,
    /// Further values, such as `us`, for which the global host is used.
    pub regional_endpoint_except: Vec<String>,
    /// What the manager uses unless `--transport` says otherwise. By default `grpc`, bar protos that were converted from a REST API.
    pub transport: Option<TransportConfig>,
    /// The HTTP path of a standard operation, such as `/v1/{name=operations/**}`. By default its name, under the version in Get's path.
    pub operations_path: Option<String>,
    /// Which project is charged for the calls, unless `--quota-project` names one. By default the `caller`'s.
    pub quota_project: Option<QuotaProject>,
    /// Adds IAMPolicyMember, IAMPartialPolicy, IAMPolicy and IAMAuditConfig to this service, for all the project's kinds that have a policy.
    pub iam: Option<Switch<IamConfig>>,
    /// Settings of `resource.yaml` for every kind of the service.
    pub defaults: Option<ResourceConfig>,
    /// Crates that the hooks and manual mappers use, each with its version.
    pub dependencies: BTreeMap<String, String>,
}
