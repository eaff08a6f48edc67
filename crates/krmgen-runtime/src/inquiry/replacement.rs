//! Whether an edit that no call can make may be carried out by making the resource anew.

use krmgen_definition::IdSource;

use crate::catalog::LoadedKind;
use crate::lifecycle::{Origin, Policy, Removal};
use crate::plan::{Action, Blocked, Desired, History, Observed, Plan, plan};

/// The plan of the create that would follow the Delete. All that could stop that is checked before anything goes.
pub fn successor(
    kind: &LoadedKind,
    (desired, observed, history): (&Desired, &Observed, &History<'_>),
    (removal, origin): (Removal, Origin),
) -> Result<Plan, String> {
    let (definition, methods) = (&kind.definition, &kind.definition.methods);
    let assigns_ids = definition.identity.id == IdSource::Server;
    let annotation = |name| format!("the annotation {}", kind.qualified(name));
    if methods.create.is_none() || methods.delete.is_none() || methods.deletes_by_reset() || methods.shared {
        return Err("the service cannot delete it and create it again".into());
    } else if methods.soft_delete.is_some() {
        return Err("the service keeps it after a delete".into());
    } else if history.task_finished.is_some() {
        return Err("a task is run only once".into());
    } else if matches!(removal.policy, Policy::Abandon | Policy::Misspelt) {
        return Err("its deletion policy keeps it".into());
    } else if origin == Origin::Adopted && removal.policy != Policy::Delete {
        return Err(format!("it was adopted, and {} is not `delete`", annotation("deletion-policy")));
    } else if methods.delete_needs_force && !removal.force {
        return Err(format!("it is destroyed only with {}", annotation("force-destroy")));
    } else if assigns_ids && desired.location.name.is_some() {
        return Err("the object names its id, and the service would assign another".into());
    }
    let name = observed.name.clone().filter(|_| !assigns_ids);
    match plan(kind, desired, &Observed { name, actual: None, links: observed.links.clone() }, history) {
        Ok(plan @ Plan { action: Action::Create(_), .. }) => Ok(plan),
        Ok(_) => Err("no create can be planned".into()),
        Err(Blocked { message, .. }) => Err(message),
    }
}
