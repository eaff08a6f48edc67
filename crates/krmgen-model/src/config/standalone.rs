//! The settings of the kinds under `standalone` in `krmgen.yaml`.

use std::collections::HashSet;

use heck::ToSnakeCase;
use serde_json::Value;

use super::{KindConfig, Layer, Layers, ResourceConfig, StandaloneConfig, typed};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::naming;

/// What only krmgen's controller reads. Defaults and presets may have these, since managed kinds share them.
const CONTROLLER_KEYS: [&str; 12] = [
    "identity",
    "methods",
    "mask",
    "absent",
    "busy",
    "createGraceSeconds",
    "softDelete",
    "labels",
    "onRemove",
    "health",
    "outputs",
    "legacyController",
];
const CONTROLLER_FIELD_KEYS: [&str; 6] = ["manual", "expand", "unreadable", "resourceName", "serviceKeys", "onRemove"];

pub fn folder(config: &StandaloneConfig) -> &str {
    config.output.trim_start_matches("./").trim_end_matches('/')
}

pub fn kinds(config: &StandaloneConfig, project: &Layer, errors: &mut Diagnostics) -> Vec<KindConfig> {
    let section = project.child("standalone");
    if folder(config).split('/').any(|step| matches!(step, "" | "." | "..")) {
        let cause = format!("`{}` is not a folder within the project", config.output);
        errors.push(section.place(&["output"]).says(cause, "give one for the kinds alone, such as src/api"));
    }
    let (mut kinds, mut modules) = (Vec::new(), HashSet::new());
    for name in config.kinds.keys() {
        let own = section.child("kinds").child(name);
        refuse_unread_keys(&own, errors);
        let module = name.to_snake_case();
        let module = if naming::is_module_name(&module) { module } else { format!("{module}_kind") };
        kinds.extend(errors.keep(kind(name, naming::claim(&mut modules, &module), folder(config), own, project)));
    }
    kinds
}

fn kind(name: &str, module: String, output: &str, own: Layer, project: &Layer) -> Result<KindConfig, Diagnostic> {
    let (mut layers, place) = (Layers::default(), own.place(&[]));
    for layer in [project.child("defaults"), own] {
        layers.add(layer, &project.child("presets"))?;
    }
    let settings: ResourceConfig = typed(layers.merged(), &place)?;
    let remedy = "give `message` alone, or `specMessage`, `statusMessage` or both";
    let message = match (&settings.message, settings.spec_message.as_ref().or(settings.status_message.as_ref())) {
        (Some(message), None) | (None, Some(message)) => message.clone(),
        (None, None) => return Err(place.says(format!("`{name}` names no message"), remedy)),
        (Some(_), Some(_)) => return Err(place.says(format!("`{name}` names its messages in two ways"), remedy)),
    };
    Ok(KindConfig {
        service: String::new(),
        output: Some(output.to_owned()),
        module,
        kind: name.to_owned(),
        message,
        has_hooks: false,
        has_shared_code: false,
        has_mapper: false,
        settings,
        layers,
    })
}

fn refuse_unread_keys(own: &Layer, errors: &mut Diagnostics) {
    let fields = ["fields", "status"].into_iter().flat_map(|section| {
        let keys = own.value()[section].as_object().into_iter().flat_map(serde_json::Map::keys);
        keys.map(move |key| (own.child(section).child(key), &CONTROLLER_FIELD_KEYS[..]))
    });
    for (layer, keys) in fields.chain([(own.clone(), &CONTROLLER_KEYS[..])]) {
        for key in keys.iter().filter(|key| layer.value().get(key).is_some()) {
            let cause = format!("`{key}` steers krmgen's controller, which a standalone kind does not have");
            errors.push(layer.place(&[key]).says(cause, "remove it"));
        }
    }
    if own.value()["kind"] != Value::Null {
        errors.push(own.place(&["kind"]).says("a standalone kind is named by its key", "remove `kind`"));
    }
}
