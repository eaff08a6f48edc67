//! See journals/resourcemanager-v1.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{ListPolicyAllValuesEnum as All, OrgPolicy, ProjectsSetOrgPolicyRequest};

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = OrgPolicy;

    /// All values include those that are listed, and the service does not take both.
    fn normalize(&self, _: Context<'_>, desired: &mut OrgPolicy, _: Option<&OrgPolicy>) {
        let Some(list) = &mut desired.list_policy else { return };
        match list.all_values() {
            All::Allow => list.allowed_values.clear(),
            All::Deny => list.denied_values.clear(),
            All::AllValuesUnspecified => {}
        }
    }

    fn guard(&self, at: Context<'_>, verb: Verb, _: Option<&OrgPolicy>, _: Option<&OrgPolicy>) -> Result<(), String> {
        if verb == Verb::Delete || stated_forms(at).into_iter().filter(|is_stated| *is_stated).count() == 1 {
            return Ok(());
        }
        Err("give exactly one of spec.booleanPolicy, spec.listPolicy and spec.restorePolicy.default".into())
    }

    /// An update starts from what was read, which may hold a rival of what the spec gives.
    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        if verb != Verb::Update {
            return service.send(call).await;
        }
        let call = call.edit(|request: &mut ProjectsSetOrgPolicyRequest| {
            let policy = request.policy.get_or_insert_default();
            let [is_boolean, is_list, is_restore] = stated_forms(at);
            policy.boolean_policy.take_if(|_| !is_boolean);
            policy.list_policy.take_if(|_| !is_list);
            policy.restore_default.take_if(|_| !is_restore);
            let Some(list) = &mut policy.list_policy else { return };
            let [allow, deny] = ["allow", "deny"].map(|side| &at.spec["listPolicy"][side]);
            if allow["all"] == true || deny["all"] == true {
                list.allowed_values.retain(|_| allow["all"] != true && allow["values"].is_array());
                list.denied_values.retain(|_| deny["all"] != true && deny["values"].is_array());
            } else if allow["values"].is_array() || deny["values"].is_array() {
                list.all_values = None;
            }
        })?;
        service.send(call).await
    }
}

/// Whether the spec gives a boolean policy, a list policy, and the default.
fn stated_forms(Context { spec, .. }: Context<'_>) -> [bool; 3] {
    [spec["booleanPolicy"].is_object(), spec["listPolicy"].is_object(), spec["restorePolicy"]["default"] == true]
}
