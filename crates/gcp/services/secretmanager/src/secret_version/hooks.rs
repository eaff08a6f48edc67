//! See journals/secretmanager.md.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{self, SecretVersion, SecretVersionState};

const DISABLE: &str = "google.cloud.secretmanager.v1.SecretManagerService.DisableSecretVersion";

pub struct Hooks;

fn deletion_policy(context: Context<'_>) -> &str {
    context.spec["deletionPolicy"].as_str().filter(|policy| !policy.is_empty()).unwrap_or("DELETE")
}

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = SecretVersion;

    fn normalize(&self, context: Context<'_>, desired: &mut SecretVersion, _: Option<&SecretVersion>) {
        if let Some(enabled) = context.spec["enabled"].as_bool() {
            desired.set_state(if enabled { SecretVersionState::Enabled } else { SecretVersionState::Disabled });
        }
    }

    /// A misspelt policy must not destroy what it was meant to keep.
    fn guard(
        &self,
        context: Context<'_>,
        _: Verb,
        _: Option<&SecretVersion>,
        _: Option<&SecretVersion>,
    ) -> Result<(), String> {
        match deletion_policy(context) {
            "DELETE" | "DISABLE" | "ABANDON" => Ok(()),
            _ => Err("spec.deletionPolicy must be DELETE, DISABLE or ABANDON".into()),
        }
    }

    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        let call = match (verb, deletion_policy(context)) {
            (Verb::Create, _) if context.spec["isSecretDataBase64"] == true => decoded(&call)?,
            (Verb::Delete, "ABANDON") => return Ok(Reply { method: call.method, response: Vec::new() }),
            (Verb::Delete, "DISABLE") => {
                let pb::DestroySecretVersionRequest { name, etag } = call.decode()?;
                Call::new(DISABLE, &pb::DisableSecretVersionRequest { name, etag })
            }
            _ => call,
        };
        service.send(call).await
    }
}

fn decoded(call: &Call) -> Result<Call, CallError> {
    let mut request: pb::AddSecretVersionRequest = call.decode()?;
    if let Some(payload) = &mut request.payload {
        let mistake =
            |_| CallError::new(Code::InvalidArgument, "spec.secretData is not base64; unset isSecretDataBase64");
        payload.data = BASE64_STANDARD.decode(payload.data.trim_ascii()).map_err(mistake)?;
    }
    Ok(Call::new(&call.method, &request))
}
