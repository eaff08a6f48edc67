//! What the cluster's ConfigConnector, and a namespace's ConfigConnectorContext, say of that namespace.

use std::sync::Arc;

use crate::k8s::{ApiType, Object, ObjectKey};
use crate::plan::Blocked;

const REMEDY: &str = "give the namespace an identity in --tenants, or pass --ignore-config-connector identity";

/// What they can say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Aspect {
    /// `actuationMode: Paused`
    Pause,
    /// The service account and the billing project
    Identity,
}

#[derive(Clone)]
pub struct ContextKinds {
    pub installation: Arc<ApiType>,
    pub context: Arc<ApiType>,
}

impl ContextKinds {
    pub fn under(domain: &str) -> Self {
        let of =
            |kind: &str| ApiType::new(&format!("core.{domain}"), "v1beta1", kind, &format!("{}s", kind.to_lowercase()));
        Self { installation: of("ConfigConnector"), context: of("ConfigConnectorContext") }
    }

    pub fn both(&self) -> [&Arc<ApiType>; 2] {
        [&self.installation, &self.context]
    }

    /// The two objects that count for a namespace. Config Connector takes no other name.
    pub fn keys(&self, namespace: Option<&str>) -> [ObjectKey; 2] {
        let key = |api: &Arc<ApiType>, namespace| {
            ObjectKey::new(api, namespace, &format!("{}.{}", api.kind.to_lowercase(), api.group))
        };
        [key(&self.installation, None), key(&self.context, namespace)]
    }
}

/// Who makes a namespace's calls, and who pays. By default, as the manager's flags say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Caller {
    pub service_account: Option<String>,
    pub payer: Option<Payer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Payer {
    Project(String),
    /// The project that the resource lies in.
    Resource,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terms {
    /// The kind of the object that pauses the namespace.
    pub paused_by: Option<&'static str>,
    pub caller: Result<Caller, Blocked>,
}

impl Default for Terms {
    fn default() -> Self {
        Self { paused_by: None, caller: Ok(Caller::default()) }
    }
}

impl Terms {
    /// `has_identity` says that the tenants file gives the namespace one, which comes first.
    pub fn of([installation, context]: [Option<&Object>; 2], ignored: &[Aspect], has_identity: bool) -> Self {
        let is_namespaced = installation.is_none_or(|it| it.text("spec.mode") != Some("cluster"));
        let pauses = |object: Option<&Object>| object?.text("spec.actuationMode").map(|mode| mode != "Reconciling");
        let paused_by = match (pauses(installation), pauses(context)) {
            _ if ignored.contains(&Aspect::Pause) => None,
            (_, Some(true)) => Some("the namespace's ConfigConnectorContext"),
            (_, Some(false)) if is_namespaced => None,
            (everywhere, _) => everywhere.unwrap_or_default().then_some("the ConfigConnector"),
        };
        let source = if is_namespaced { context } else { installation };
        let caller = match source {
            _ if ignored.contains(&Aspect::Identity) => Ok(Caller::default()),
            None if installation.is_some() && !has_identity => Err(Blocked::new(format!(
                "Config Connector runs in namespaced mode, and this namespace has no ConfigConnectorContext; add one, {REMEDY}"
            ))),
            None => Ok(Caller::default()),
            Some(source) => caller(source, has_identity),
        };
        Self { paused_by, caller }
    }
}

fn caller(source: &Object, has_identity: bool) -> Result<Caller, Blocked> {
    let kind = source.text("kind").unwrap_or_default();
    if source.text("spec.credentialSecretName").is_some() && !has_identity {
        return Err(Blocked::new(format!("the {kind} takes its key from a Secret, which is not read; {REMEDY}")));
    }
    let payer = match (source.text("spec.requestProjectPolicy"), source.text("spec.billingProject")) {
        (None | Some("SERVICE_ACCOUNT_PROJECT"), _) => None,
        (Some("RESOURCE_PROJECT"), _) => Some(Payer::Resource),
        (Some("BILLING_PROJECT"), Some(project)) => Some(Payer::Project(project.to_owned())),
        (Some(policy), _) => Err(Blocked::new(format!(
            "the {kind} has the requestProjectPolicy {policy:?}, which is not known or lacks its billingProject; correct it"
        )))?,
    };
    let service_account = source.text("spec.googleServiceAccount").filter(|_| !has_identity).map(str::to_owned);
    Ok(Caller { service_account, payer })
}

impl Caller {
    pub(super) fn refused(cause: &dyn std::fmt::Display) -> Blocked {
        Blocked::new(format!("cannot call as Config Connector does for this namespace: {cause}; else {REMEDY}"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Null stands for an object that does not exist.
    fn terms(installation: &Value, context: &Value, ignored: &[Aspect], has_identity: bool) -> Terms {
        let objects = [installation, context].map(|spec| spec.is_object().then(|| Object(json!({"spec": spec}))));
        Terms::of(objects.each_ref().map(Option::as_ref), ignored, has_identity)
    }

    #[test]
    fn a_context_lifts_the_installations_pause_only_in_namespaced_mode() {
        let (paused, going) = (json!({"actuationMode": "Paused"}), json!({"actuationMode": "Reconciling"}));
        let whole = json!({"actuationMode": "Paused", "mode": "cluster"});
        for (installation, context, expected) in [
            (&Value::Null, &paused, true),
            (&paused, &json!({}), true),
            (&paused, &going, false),
            (&whole, &going, true),
            (&going, &json!({}), false),
        ] {
            assert_eq!(
                terms(installation, context, &[], false).paused_by.is_some(),
                expected,
                "{installation} {context}"
            );
        }
        assert_eq!(terms(&paused, &paused, &[Aspect::Pause], false).paused_by, None);
    }

    #[test]
    fn no_namespace_falls_back_to_the_managers_identity() {
        let context =
            json!({"googleServiceAccount": "team@x", "requestProjectPolicy": "BILLING_PROJECT", "billingProject": "p"});
        let (namespaced, none) = (json!({}), Value::Null);
        let expected = Caller { service_account: Some("team@x".into()), payer: Some(Payer::Project("p".into())) };
        assert_eq!(terms(&namespaced, &context, &[], false).caller, Ok(expected));
        let whole = json!({"mode": "cluster", "googleServiceAccount": "all@x"});
        assert_eq!(terms(&whole, &context, &[], false).caller.unwrap().service_account.unwrap(), "all@x");

        let keyed = json!({"mode": "cluster", "credentialSecretName": "key"});
        for installation in [&namespaced, &keyed] {
            assert!(terms(installation, &none, &[], false).caller.is_err());
            assert_eq!(terms(installation, &none, &[], true), Terms::default());
            assert_eq!(terms(installation, &none, &[Aspect::Identity], false), Terms::default());
        }
        assert!(terms(&none, &json!({"requestProjectPolicy": "BILLING_PROJECT"}), &[], false).caller.is_err());
    }
}
