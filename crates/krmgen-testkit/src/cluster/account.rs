//! Service accounts, for running a controller with no more than its role.

use std::path::{Path, PathBuf};

use k8s_openapi::api::authentication::v1::{TokenRequest, TokenRequestSpec};
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReview, SubjectAccessReviewSpec};
use k8s_openapi::api::core::v1::ServiceAccount;
use krmgen_definition::Definition;
use krmgen_definition::rbac::{self, ControllerRole};
use kube::api::PostParams;
use kube::{Api, Client};
use serde_json::{Value, json};

use super::Cluster;
use crate::Error;
use crate::error::Doing;
use crate::wait::Wait;

const NAMESPACE: &str = "default";
/// Longer than any run, also against a real service.
const TOKEN_SECONDS: i64 = 7 * 24 * 3600;

/// A service account in the namespace `default`.
#[derive(Clone, Debug)]
pub struct Account {
    kubeconfig: PathBuf,
}

impl Account {
    /// A kubeconfig with its token, and no other identity.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }
}

impl Cluster {
    /// Makes the service account `default:<name>`, and applies `rbac`: roles and their bindings to it, as
    /// `krmgen rbac --service-account default:<name>` prints them.
    pub async fn account(&self, name: &str, rbac: &[Value]) -> Result<Account, Error> {
        let client = self.client()?;
        self.apply_value(&json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name}})).await?;
        for manifest in rbac {
            self.apply_value(manifest).await?;
        }
        let is_bound = |role: &&Value| {
            let binds = |to: &Value| to["kind"] == role["kind"] && to["name"] == role["metadata"]["name"];
            rbac.iter().any(|binding| binds(&binding["roleRef"]))
        };
        for role in rbac.iter().filter(is_bound) {
            wait_until_in_force(&client, name, &role["rules"][0]).await?;
        }
        let spec = TokenRequestSpec { expiration_seconds: Some(TOKEN_SECONDS), ..TokenRequestSpec::default() };
        let request = TokenRequest { spec, ..TokenRequest::default() };
        let accounts = Api::<ServiceAccount>::namespaced(client, NAMESPACE);
        let reply = accounts.create_token_request(name, &PostParams::default(), &request).await;
        let token = json!(reply.doing(format!("get a token for {name}"))?)["status"]["token"].take();
        Ok(Account { kubeconfig: self.access.kubeconfig_for(name, &token)? })
    }

    /// An account with only what `krmgen rbac --outputs` grants the manager of `kinds`.
    pub async fn manager_account(&self, name: &str, kinds: &[Definition]) -> Result<Account, Error> {
        let mut role = ControllerRole::default();
        for kind in kinds {
            role.manage(kind);
            role.publish(kind);
        }
        let subject = rbac::ServiceAccount { namespace: NAMESPACE.to_owned(), name: name.to_owned() };
        self.account(name, &role.manifests(name, Some(&subject))).await
    }
}

/// The authorizer learns of roles and bindings through a watch, a moment after they are stored.
async fn wait_until_in_force(client: &Client, name: &str, rule: &Value) -> Result<(), Error> {
    let first = |key: &str| rule[key][0].as_str().map(str::to_owned);
    let Some(resource) = first("resources") else { return Ok(()) };
    let mut parts = resource.split('/').map(str::to_owned);
    let attributes = ResourceAttributes {
        namespace: Some(NAMESPACE.to_owned()),
        group: first("apiGroups"),
        resource: parts.next(),
        subresource: parts.next(),
        name: first("resourceNames"),
        verb: first("verbs"),
        ..ResourceAttributes::default()
    };
    let spec = SubjectAccessReviewSpec {
        user: Some(format!("system:serviceaccount:{NAMESPACE}:{name}")),
        resource_attributes: Some(attributes),
        ..SubjectAccessReviewSpec::default()
    };
    let (reviews, review) = (Api::all(client.clone()), SubjectAccessReview { spec, ..SubjectAccessReview::default() });
    let wait = Wait::new(format!("the role of {name} to take effect"));
    loop {
        let answer = reviews.create(&PostParams::default(), &review).await.doing("review access")?.status;
        if answer.as_ref().is_some_and(|answer| answer.allowed) {
            return Ok(());
        }
        wait.again(|| format!("{answer:?}")).await?;
    }
}
