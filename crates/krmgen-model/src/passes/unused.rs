//! Refuses a setting that nothing uses. Defaults and presets are for many kinds, so only the kind's own file counts.

use krmgen_definition::{IdSource, Input, UpdateStyle};

use super::{Draft, part};
use crate::config::Switch;
use crate::resource::operation;
use crate::targets::Targets;

pub fn refuse_unused_settings(draft: &mut Draft<'_>, _: &Targets) {
    // A mistake elsewhere may be why a setting went unused. A part works through its document's settings.
    if !draft.errors.0.is_empty() || !draft.is_reconciled() || part::is_part(draft) {
        return;
    }
    for (key, why) in [operations(draft), updates(draft), names(draft), others(draft)].concat() {
        let keys: Vec<_> = key.split('.').collect();
        if let Some(place) = draft.config.layers.setting(&keys).filter(|place| draft.is_own(place)) {
            let remedy = format!("remove it, or see what was inferred with `krmgen explain {}`", draft.config.kind);
            draft.errors.push(place.says(format!("nothing uses `{key}`: {why}"), remedy));
        }
    }
}

/// Dotted keys that would have no effect, each with the reason.
type Unused = Vec<(&'static str, &'static str)>;

fn unless(is_used: bool, keys: &[&'static str], why: &'static str) -> Unused {
    keys.iter().filter(|_| !is_used).map(|key| (*key, why)).collect()
}

fn operations(draft: &Draft<'_>) -> Unused {
    const NONE: &str = "no write of this kind returns an operation";
    let config = &draft.settings.methods;
    if !matches!(config.operation, Some(Switch::Flag(false))) {
        return unless(
            draft.kind.definition.protocol.operation.is_some(),
            &["methods.poll", "methods.operation"],
            NONE,
        );
    }
    let starts_one = |method| operation::handle(method, &draft.kind.message, None).is_some();
    let is_needed = config.poll.is_some() || draft.kind.methods.iter().any(starts_one);
    let poll = unless(false, &["methods.poll"], "`methods.operation` is false");
    [poll, unless(is_needed, &["methods.operation"], NONE)].concat()
}

fn updates(draft: &Draft<'_>) -> Unused {
    let definition = &draft.kind.definition;
    let has = |style| definition.protocol.methods.values().any(|rpc| rpc.update == Some(style));
    let has_mask = definition.methods.all().any(|method| method.field_for(&Input::Mask).is_some());
    let picks_fields = has_mask || has(UpdateStyle::MergePatch);
    let neither = "no update of this kind takes a mask or is a merge patch";
    [
        unless(has_mask, &["mask.camelCase", "mask.prefix", "mask.options"], "no update of this kind takes a mask"),
        unless(picks_fields, &["mask.oneAtATime"], neither),
        // The paths of an edit also say which setter gets it, and what that clears.
        unless(picks_fields || has(UpdateStyle::Setter), &["mask.descend", "mask.leaves"], neither),
        unless(
            has(UpdateStyle::MergePatch) || has(UpdateStyle::Replace),
            &["methods.updateStyle"],
            "no update of this kind takes the resource without a mask",
        ),
    ]
    .concat()
}

fn names(draft: &Draft<'_>) -> Unused {
    let (id, methods) = (draft.kind.definition.identity.id, &draft.kind.definition.methods);
    let key = match id {
        IdSource::Server => unless(methods.list.is_some(), &["identity.uniqueKey"], "there is no List to search"),
        _ => unless(false, &["identity.uniqueKey"], "the service does not pick the id, so the name finds the resource"),
    };
    [key, unless(id != IdSource::Singleton, &["identity.id", "identity.idField"], "a singleton has no id")].concat()
}

fn others(draft: &Draft<'_>) -> Unused {
    let (definition, settings) = (&draft.kind.definition, &draft.settings);
    let methods = &definition.methods;
    let undeletes = methods.soft_delete.as_ref().is_some_and(|marker| marker.undelete.is_some());
    [
        unless(methods.delete.is_some(), &["methods.deleteNeedsForce"], "the kind has no Delete"),
        unless(methods.list.is_some(), &["methods.listsStubs"], "the kind has no List"),
        unless(
            methods.list.is_some() || !is_on(settings.methods.list.as_ref()),
            &["methods.list"],
            "its request has a required field that nothing fills, or takes a field that the spec lacks",
        ),
        unless(
            undeletes || !is_on(settings.methods.undelete.as_ref()),
            &["methods.undelete"],
            "no field is known to mark a deleted resource",
        ),
        unless(
            settings.soft_delete.as_ref().and_then(Switch::on).is_some_and(|config| config.field.is_some()),
            &["softDelete.values"],
            "`softDelete.field` is not set",
        ),
        unless(
            definition.labels.is_some() || !is_on(settings.labels.as_ref()),
            &["labels"],
            "the resource has no map of labels that a client can set",
        ),
    ]
    .concat()
}

fn is_on<T: Clone + Default>(switch: Option<&Switch<T>>) -> bool {
    switch.and_then(Switch::on).is_some()
}
