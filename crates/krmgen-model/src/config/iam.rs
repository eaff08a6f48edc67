//! The `iam` setting of a service, and the four kinds that it stands for.

use std::collections::BTreeMap;

use krmgen_definition::PolicyRole;
use schemars::JsonSchema;
use serde::Deserialize;

use super::TransportConfig;

/// What the IAM kinds can grant on, and to whom, beyond what is inferred.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct IamConfig {
    /// Kinds that have a policy although their own package does not show it, and kinds that the project lacks.
    pub targets: BTreeMap<String, IamTarget>,
    /// The fields of `memberFrom`, such as `robotRef`.
    pub members: BTreeMap<String, IamMember>,
}

/// Where the policies of one kind are.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct IamTarget {
    /// The full name of the proto service with the policy methods. By default the standard one, which many hosts serve beside their own.
    pub service: String,
    /// The forms of the resource's name. By default those of the kind.
    pub patterns: Vec<String>,
    /// `host` or `host:port`. By default that of the kind, else of `service`.
    pub endpoint: Option<String>,
    /// By default that of the kind, else `grpc`.
    pub transport: Option<TransportConfig>,
    /// For the standard service: the verb of a read over HTTP and what its path has before the name, as in `POST /v2`. By default `GET`, under the version of the kind's Get.
    pub http: Option<String>,
}

impl IamTarget {
    pub const STANDARD_SERVICE: &str = "google.iam.v1.IAMPolicy";
}

impl Default for IamTarget {
    fn default() -> Self {
        let service = Self::STANDARD_SERVICE.to_owned();
        Self { service, patterns: Vec::new(), endpoint: None, transport: None, http: None }
    }
}

/// A kind whose objects tell a member.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct IamMember {
    /// One of the project's kinds, or of its `externalKinds`.
    pub kind: String,
    /// Where its objects hold the member, in order.
    #[serde(default)]
    pub value_from: Vec<String>,
    /// In place of `valueFrom`: the same for each `type` that the reference may give.
    #[serde(default)]
    pub types: BTreeMap<String, Vec<String>>,
    /// Put before a value that lacks it, such as `serviceAccount:`.
    #[serde(default)]
    pub prefix: String,
}

/// One of the four kinds.
pub struct IamKind {
    pub role: PolicyRole,
    pub module: &'static str,
    pub message: &'static str,
    /// What its `resource.yaml` would hold, besides the message and [`Self::SHARED`].
    settings: &'static str,
}

impl IamKind {
    const SHARED: &str = "
outputs: false
health: false
crd: {flatStatus: true, clusterScoped: false}
fields:
  resource_ref: {required: true, immutable: true}
  resource_ref.kind: {required: true}";

    pub const ALL: [Self; 4] = [
        Self {
            role: PolicyRole::Audit,
            module: "iam_audit_config",
            message: "krmgen.iam.v1.AuditConfig",
            settings: "
  service: {required: true}
  audit_log_configs: {required: true}
  AuditLogConfig.log_type: {required: true}
kind: IAMAuditConfig",
        },
        Self {
            role: PolicyRole::Partial,
            module: "iam_partial_policy",
            message: "krmgen.iam.v1.PartialPolicy",
            settings: "
  bindings.role: {required: true}
  bindings.condition.title: {required: true}
  bindings.condition.expression: {required: true}
  all_bindings: {outputOnly: true}
  last_applied_bindings: {outputOnly: true}
kind: IAMPartialPolicy",
        },
        Self {
            role: PolicyRole::Whole,
            module: "iam_policy",
            message: "krmgen.iam.v1.Policy",
            settings: "
  Binding.role: {required: true}
  Condition.title: {required: true}
  Condition.expression: {required: true}
  ServiceAuditConfig.service: {required: true}
  ServiceAuditConfig.audit_log_configs: {required: true}
  AuditLogConfig.log_type: {required: true}
kind: IAMPolicy",
        },
        Self {
            role: PolicyRole::Member,
            module: "iam_policy_member",
            message: "krmgen.iam.v1.PolicyMember",
            settings: "
  role: {required: true}
  Condition.title: {required: true}
  Condition.expression: {required: true}
kind: IAMPolicyMember",
        },
    ];

    pub fn role_of(message: &str) -> Option<PolicyRole> {
        Self::ALL.iter().find(|kind| kind.message == message).map(|kind| kind.role)
    }

    pub(super) fn yaml(&self) -> String {
        format!("message: {}{}{}\n", self.message, Self::SHARED, self.settings)
    }
}
