//! How to name the referents whose status does not, and their parents in turn.

use krmgen_definition::{ReferentName, Target};

use super::Draft;
use crate::config::NameFrom;
use crate::diagnostic::{Diagnostic, Place};
use crate::targets::{self, Targets};

pub fn name_referents(draft: &mut Draft<'_>, targets: &Targets) {
    let references = draft.kind.definition.references();
    let mut pending: Vec<Target> = references.iter().flat_map(|reference| reference.targets.clone()).collect();
    while let Some(target) = pending.pop() {
        let crd = format!("{}.{}", target.plural, target.group);
        let config = draft.project.project.external_kinds.get(&target.kind).and_then(|kind| kind.name_from.as_ref());
        let Some(config) = config.filter(|_| !draft.kind.definition.referent_names.contains_key(&crd)) else {
            continue;
        };
        let place = draft.project.layer.place(&["externalKinds", &target.kind, "nameFrom"]);
        if let Some(rule) = draft.errors.keep(rule(config, targets, &place)) {
            pending.extend(rule.parents.values().flat_map(|parent| parent.targets.clone()));
            draft.kind.definition.referent_names.insert(crd, rule);
        }
    }
}

fn rule(config: &NameFrom, targets: &Targets, place: &Place) -> Result<ReferentName, Diagnostic> {
    let parent = |(field, reference): (&String, _)| Ok((field.clone(), targets.reference(reference, None, place)?));
    let parents = config.parents.iter().map(parent).collect::<Result<_, _>>()?;
    Ok(ReferentName { parents, path: targets::pattern(&config.path, place)? })
}
