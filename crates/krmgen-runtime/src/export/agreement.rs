//! Holds a manifest against its resource with the planner, since a spec cannot say all that a message can.

use std::collections::BTreeSet;
use std::time::SystemTime;

use krmgen_kind::ResourceName;
use prost_reflect::DynamicMessage;

use super::Exported;
use crate::catalog::LoadedKind;
use crate::k8s::{Object, Snapshot};
use crate::plan::{Action, Applied, Blocked, Checked, History, Observed, plan, spec_path, stated_name};

/// Marks as unmanaged each field that applying the manifest would change. What that does not mend is a defect.
pub fn ensure(kind: &LoadedKind, name: &ResourceName, resource: &DynamicMessage, exported: &mut Exported) {
    let changes = |object: &Object| changes(kind, name, resource, object);
    let (paths, defect) = match changes(&exported.object) {
        Ok(paths) if paths.is_empty() => return,
        Ok(paths) => {
            let defect = format!("applying it would change {}", Vec::from_iter(paths.clone()).join(", "));
            (paths, defect)
        }
        Err(blocked) => {
            let paths = blocked.mistakes.iter().map(|mistake| outside_lists(&mistake.path)).collect();
            (paths, format!("applying it would be blocked: {blocked}"))
        }
    };
    let (mut marked, paths) = (exported.object.clone(), Vec::from_iter(paths));
    marked.0["metadata"]["annotations"][kind.qualified("unmanaged")] = paths.join(",").into();
    if changes(&marked).is_ok_and(|paths| paths.is_empty()) {
        exported.object = marked;
        exported.notes.push(format!("Unmanaged, as the spec cannot say what the resource has: {}.", paths.join(", ")));
    } else {
        exported.defects.push(defect);
    }
}

/// The spec paths that would be sent.
fn changes(
    kind: &LoadedKind,
    name: &ResourceName,
    resource: &DynamicMessage,
    manifest: &Object,
) -> Result<BTreeSet<String>, Blocked> {
    let (layout, mut object) = (&kind.definition.layout, manifest.clone());
    layout.defaults.iter().for_each(|default| default.apply(&mut object.0["spec"]));
    let applied = Applied::default();
    let history = History::new(object.uid(), &applied, SystemTime::now());
    let desired = Checked::new(kind, &object)?.resolve(&Snapshot::new(), None, &history)?;
    let mut links = desired.links.clone();
    stated_name(&kind.definition.identity, resource).inspect(|stated| links.learn(name.as_str(), stated));
    let observed = Observed { name: Some(name.clone()), actual: Some(resource.clone()), links };
    let planned = plan(kind, &desired, &observed, &history)?;
    let Action::Update(update) = planned.action else { return Ok(BTreeSet::new()) };
    let paths = update
        .differences
        .iter()
        .map(|difference| spec_path(layout, &difference.field).unwrap_or_else(|| outside_lists(&difference.path)));
    Ok(paths.collect())
}

fn outside_lists(path: &str) -> String {
    path.split('[').next().unwrap_or(path).to_owned()
}
