//! `argocd`: the health check that tells Argo CD what each reason means.

use std::collections::BTreeMap;
use std::process::ExitCode;

use krmgen_kind::Names;
use serde_json::json;

use super::error::Error;
use super::output::print;
use crate::catalog::Catalog;
use crate::plan::{Progress, Reason};

/// Argo CD runs this as Lua 5.1, with the object as `obj` and no string library.
const CHECK: &str = r#"local status, has = obj.status or {}, {}
for _, it in ipairs(status.conditions or {}) do has[it.type] = it end
local ready, healthy = has.Ready, has.Healthy
local function says(word, it) return {status = word, message = it.message} end
if has.Managed and has.Managed.reason == "Paused" then return says("Suspended", has.Managed) end
if not ready or status.observedGeneration ~= obj.metadata.generation then
  return {status = "Progressing", message = "The controller has not seen this spec yet"}
end
if has.Reconciling then return says("Progressing", ready) end
if ready.status == "True" and healthy and healthy.status == "False" then
  local failing = {Down = true, Degraded = true, TaskFailing = true}
  return says(failing[healthy.reason] and "Degraded" or "Progressing", healthy)
end
return says(words[ready.reason] or "Unknown", ready)
"#;

/// A key for each kind merges with what `argocd-cm` has, where a wildcard would replace the key that holds them all.
pub fn run(catalog: &Catalog) -> Result<ExitCode, Error> {
    let script = script();
    let key = |Names { group, kind, .. }| format!("resource.customizations.health.{group}_{kind}");
    let data: BTreeMap<_, _> = catalog.names().map(|names| (key(names), &script)).collect();
    print(&format!("{:#}\n", json!({"data": data}))).map(|()| ExitCode::SUCCESS)
}

fn script() -> String {
    let word = |reason: Reason| match reason.progress() {
        Progress::Done => "Healthy",
        Progress::Busy => "Progressing",
        Progress::Stalled => "Degraded",
        Progress::Held => "Suspended",
    };
    let words = Reason::OF_READY.map(|reason| format!("{} = {:?}", reason.as_str(), word(reason)));
    format!("local words = {{{}}}\n{CHECK}", words.join(", "))
}

#[cfg(test)]
mod tests {
    use mlua::{Lua, LuaOptions, LuaSerdeExt, StdLib, Table};
    use serde_json::Value;

    use super::*;

    /// The status and the message that Argo CD would show.
    fn health(status: &Value) -> (String, String) {
        let lua = Lua::new_with(StdLib::TABLE, LuaOptions::default()).unwrap();
        let mut object = json!({"metadata": {"generation": 2}});
        if !status.is_null() {
            object["status"] = status.clone();
        }
        lua.globals().set("obj", lua.to_value(&object).unwrap()).unwrap();
        let health: Table = lua.load(script()).eval().unwrap();
        (health.get("status").unwrap(), health.get("message").unwrap())
    }

    fn with(conditions: &[(&str, &str, &str)]) -> Value {
        let condition = |(name, status, reason): &(&str, &str, &str)| json!({"type": name, "status": status, "reason": reason, "message": name});
        json!({"observedGeneration": 2, "conditions": conditions.iter().map(condition).collect::<Value>()})
    }

    #[test]
    fn each_reason_has_its_health() {
        let expected = [
            ("Healthy", "UpToDate Deleted"),
            ("Progressing", "Updating Deleting DependencyNotFound DependencyNotReady"),
            ("Suspended", "Paused AwaitingApproval"),
            ("Degraded", "UpdateFailed DeleteFailed DependencyInvalid ManagementConflict OutputFailed ResourceFailed"),
            ("Degraded", "DuplicateFound Drifted"),
        ];
        for reason in Reason::OF_READY.map(Reason::as_str) {
            let (word, _) =
                expected.iter().find(|(_, reasons)| reasons.split(' ').any(|it| it == reason)).expect(reason);
            let status = if reason == "UpToDate" { "True" } else { "False" };
            assert_eq!(
                health(&with(&[("Ready", status, reason)])),
                ((*word).to_owned(), "Ready".to_owned()),
                "{reason}"
            );
        }
    }

    #[test]
    fn a_new_spec_a_passing_failure_a_pause_and_the_resources_health_come_before_the_reason() {
        let ready = ("Ready", "True", "UpToDate");
        let mut edited = with(&[ready]);
        edited["observedGeneration"] = 1.into();
        for (status, expected) in [
            (Value::Null, "Progressing"),
            (edited, "Progressing"),
            (with(&[("Ready", "False", "UpdateFailed"), ("Reconciling", "True", "UpdateFailed")]), "Progressing"),
            (with(&[ready, ("Managed", "False", "Paused")]), "Suspended"),
            (with(&[ready, ("Managed", "False", "Observed")]), "Healthy"),
            (with(&[ready, ("Healthy", "False", "Down")]), "Degraded"),
            (with(&[ready, ("Healthy", "False", "TaskRunning")]), "Progressing"),
            (with(&[("Ready", "False", "Novel")]), "Unknown"),
        ] {
            assert_eq!(health(&status).0, expected, "{status}");
        }
    }
}
