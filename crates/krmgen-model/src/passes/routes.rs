//! The methods that change only some fields: those that config names, and those that the protos show.

use krmgen_definition::{AnnotationEffect, Input, Stop, UpdateRoute};

use super::{Draft, lives, methods};
use crate::config::FieldConfig;
use crate::resource::requests::Purpose;
use crate::resource::setters::{self, Setter};
use crate::targets::Targets;

/// The inferred ones come before those of the config, bar those that are marked `first`.
pub fn lay_out_routes(draft: &mut Draft<'_>, _: &Targets) {
    let configured = draft.settings.methods.routes.clone();
    let mut routes = Vec::new();
    for setter in setters::infer(&draft.resource) {
        let is_taken = |field: &String| configured.iter().any(|route| route.fields.contains(field));
        if !setter.fields().any(is_taken) {
            routes.extend(inferred(draft, &setter));
        }
    }
    let mut first = 0;
    for route in configured.clone() {
        draft.check_paths(&["methods", "routes"], &route.fields);
        if let Some(method) = methods::find(draft, "routes", &route.name) {
            let mut method = methods::lay_out(draft, "routes", &method, Purpose::Route, &route.request);
            // Routes that share a method each make a call of their own, with no field of another's.
            let siblings = configured.iter().filter(|other| other.name == route.name);
            for field in siblings.flat_map(|other| &other.fields).filter(|field| !route.fields.contains(field)) {
                method.request.retain(|key, it| route.request.contains_key(key) || *it != Input::Field(field.clone()));
            }
            let value = route.sets.as_ref().map(|value| format!(" = {value}")).unwrap_or_default();
            let topic = format!("route for {}{value}", route.fields.join(", "));
            draft.explain_setting(&["methods", "routes"], topic, &route.name, "other settings imply it");
            let laid_out = UpdateRoute { sets: lives::value_set_by(draft, &route), fields: route.fields, method };
            routes.insert(if route.first { first } else { routes.len() }, laid_out);
            first += usize::from(route.first);
        }
    }
    draft.kind.definition.methods.routes = routes;
}

/// None if config says that one of its fields is not to be changed.
fn inferred(draft: &mut Draft<'_>, setter: &Setter) -> Option<UpdateRoute> {
    let message = draft.kind.message.clone();
    let fields: Vec<_> = setter.fields().filter(|field| !field.ends_with("fingerprint")).cloned().collect();
    let described: Vec<_> = fields.iter().filter_map(|name| message.get_field_by_name(name)).collect();
    let is_fixed =
        |config: &FieldConfig| config.omit.is_some() || config.immutable.or(config.output_only) == Some(true);
    let behaviors = &mut draft.behaviors;
    if described.iter().any(|it| behaviors.fields.of(Some(it.name()), it).is_some_and(|(_, config)| is_fixed(config))) {
        return None;
    }
    let edits_members = setter.inputs.values().any(|input| matches!(input, Input::Added(_) | Input::Removed(_)));
    for field in described {
        // A field is marked as an output if neither Create nor Update takes it.
        let is_output = behaviors.rules(None, &field).output_only;
        if is_output || edits_members {
            let key = if behaviors.fields.0.contains_key(field.name()) { field.name() } else { field.full_name() };
            let entry = behaviors.fields.0.entry(key.to_owned());
            let (_, config) = entry.or_insert_with(|| (field.name().to_owned(), <_>::default()));
            config.output_only = Some(false);
            config.sent_after_create |= is_output;
            config.unordered = config.unordered.or(edits_members.then_some(true));
        }
    }
    let mut method = methods::lay_out(draft, "routes", &setter.method, Purpose::Route, &<_>::default());
    method.request.extend(setter.inputs.clone());
    let because = "the protos show it to be a setter of these fields";
    draft.explain(format!("route for {}", fields.join(", ")), setter.method.name(), because);
    for (field, input) in &setter.inputs {
        draft.explain_input(&method.name, field, input, draft.evidence("the method is a setter, and takes it there"));
    }
    Some(UpdateRoute { fields, method, sets: None })
}

pub fn read_stop(draft: &mut Draft<'_>, _: &Targets) {
    let (Some(config), keys) = (draft.settings.methods.stop_for.clone(), ["methods", "stopFor"]) else { return };
    draft.check_paths(&keys, &config.fields);
    let methods = &mut draft.kind.definition.methods;
    let sets = |value: &str| {
        let mut own = methods.routes.iter().filter(|route| route.fields == [config.state.as_str()]);
        own.any(|route| route.sets.as_deref() == Some(value))
    };
    if !sets(&config.stopped) || !sets("") {
        let remedy =
            format!("give `{}` a route with `sets: {}`, and one with `sets: \"\"`", config.state, config.stopped);
        return draft.fail(&keys, "no routes are known to stop the resource and to start it again", remedy);
    }
    let values = ["true", "false"].map(|value| (value.to_owned(), AnnotationEffect::Nothing));
    methods.annotations.insert(config.annotation.clone(), values.into());
    methods.stop = Some(Stop {
        fields: config.fields,
        state: config.state,
        stopped: config.stopped,
        annotation: config.annotation,
    });
}
