//! Which methods manage a kind, and what goes in their requests.

use std::collections::BTreeMap;

use krmgen_definition::{IdSource, Input, Method, SoftDelete, Text, Wording};
use krmgen_kind::NamePattern;
use prost_reflect::MethodDescriptor;

use super::{Draft, field_keys, lives};
use crate::config::{IdPicker, InputConfig, MethodConfig, Switch};
use crate::diagnostic::suggest;
use crate::resource::requests::{self, Inputs, Purpose};
use crate::resource::{self, Configured, Resource};
use crate::targets::{self, Targets};

pub fn choose_methods(draft: &mut Draft<'_>, _: &Targets) {
    let config = draft.settings.methods.clone();
    let (patterns, place) = (draft.settings.identity.patterns.clone(), draft.place(&["identity", "patterns"]));
    let patterns: Vec<_> =
        patterns.iter().filter_map(|text| draft.errors.keep(targets::pattern(text, &place))).collect();
    let mut has_own_patterns = !patterns.is_empty();
    if let Some(name) = config.get.and_then(|get| get.name) {
        let get = find(draft, "get", &name);
        let reads = |get: &MethodDescriptor| {
            requests::body_field(&get.output(), &draft.kind.message).is_some()
                || resource::returns_operation(get)
                || lists(draft, get)
        };
        if get.as_ref().is_some_and(|get| !reads(get)) {
            draft.fail(
                &["methods", "get"],
                format!("`{name}` does not return the resource"),
                "name a method that does",
            );
        }
        if draft.resource.plain.is_none() {
            draft.resource = Resource::around(&draft.kind.message, get);
        }
    } else if let Some(chosen) = has_own_patterns.then(|| Resource::within(&draft.kind.message, &patterns)).flatten() {
        (draft.resource, has_own_patterns) = (chosen, false);
    }
    let mut resource = draft.resource.clone();
    let identity = &draft.settings.identity;
    resource.configured = Configured {
        create_request: config.create.as_ref().and_then(Switch::on).is_some_and(|create| !create.request.is_empty()),
        id: matches!(identity.id, Some(IdPicker::Client))
            || identity
                .fields
                .values()
                .any(|input| matches!(input, InputConfig::Name | InputConfig::Id | InputConfig::Text(_))),
        requests: [&config.create, &config.update, &config.delete]
            .into_iter()
            .any(|method| method.as_ref().and_then(Switch::on).is_some_and(|method| !method.request.is_empty())),
        unique_key: !identity.unique_key.is_empty(),
        no_create: matches!(config.create, Some(Switch::Flag(false))),
        no_delete: matches!(config.delete, Some(Switch::Flag(false))),
        operation: config.operation.is_some() || config.poll.is_some(),
    };
    for (key, switch, slot) in [
        ("list", config.list, &mut resource.list),
        ("create", config.create, &mut resource.create),
        ("update", config.update, &mut resource.update),
        ("delete", config.delete, &mut resource.delete),
        ("undelete", config.undelete, &mut resource.undelete),
    ] {
        match switch.as_ref().map(Switch::on) {
            Some(None) => *slot = None,
            Some(Some(MethodConfig { name: Some(name), .. })) => *slot = find(draft, key, &name),
            Some(Some(_)) if slot.is_none() => {
                draft.fail(&["methods", key], format!("there is no standard {key} method"), "add `name:`");
            }
            _ => {}
        }
    }
    if has_own_patterns {
        (resource.patterns, resource.elsewhere) = (patterns, Vec::new());
    }
    if let Some(form) = draft.settings.identity.id_form {
        resource.patterns = resource.patterns.into_iter().map(|pattern| pattern.with_id_form(form.into())).collect();
    }
    if let (Err(why), true) = (resource.check(draft.behaviors.comments), draft.errors.0.is_empty()) {
        let name = resource.message.name();
        if why.is_harmless() {
            let remedy = why.remedy().trim_end_matches(", in a resource.yaml written by hand");
            draft
                .warnings
                .push(draft.place(&["message"]).says(format!("{name} is only partly managed: {why}"), remedy));
        } else {
            draft.fail(&["message"], format!("{name} cannot be managed: {why}"), why.remedy());
        }
    }
    explain_choice(draft, &resource);
    draft.kind.definition.methods.exists_by_itself = resource.exists_by_itself();
    draft.behaviors.exists_by_itself = resource.create.is_none();
    draft.resource = resource;
}

fn explain_choice(draft: &Draft<'_>, resource: &Resource) {
    let because = |key| resource.because.get(key).copied().unwrap_or_default();
    let patterns: Vec<_> = resource.patterns.iter().map(ToString::to_string).collect();
    draft.explain_setting(&["identity", "patterns"], "name", patterns.join(" or "), because("patterns"));
    let slots = [&resource.get, &resource.list, &resource.create, &resource.update, &resource.delete];
    for (key, slot) in ["get", "list", "create", "update", "delete"].into_iter().zip(slots) {
        let keys = if slot.is_some() { &["methods", key, "name"][..] } else { &["methods", key] };
        draft.explain_setting(keys, key, slot.as_ref().map_or("none", MethodDescriptor::name), because(key));
    }
}

/// Whether the resource is to be picked out of a list in the reply of `get`.
fn lists(draft: &Draft<'_>, get: &MethodDescriptor) -> bool {
    get.output() != draft.kind.message && resource::items_field(get, &draft.kind.message).is_some()
}

pub fn find(draft: &mut Draft<'_>, key: &str, name: &str) -> Option<MethodDescriptor> {
    find_at(draft, &["methods", key], name)
}

/// A full name may be that of any API's method.
pub fn find_at(draft: &mut Draft<'_>, keys: &[&str], name: &str) -> Option<MethodDescriptor> {
    let mut services = resource::services_near(&draft.kind.message);
    let own = draft.resource.get.as_ref().map(MethodDescriptor::parent_service);
    services.sort_by_key(|service| own != Some(service));
    let (service, _) = name.rsplit_once('.').unwrap_or_default();
    services.extend(draft.kind.message.parent_pool().get_service_by_name(service));
    let methods: Vec<_> = services.iter().flat_map(|service| service.methods().collect::<Vec<_>>()).collect();
    let is_named = |method: &&MethodDescriptor| format!(".{}", method.full_name()).ends_with(&format!(".{name}"));
    let found = methods.iter().filter(|method| resource::is_unary(method)).find(is_named).cloned();
    if found.is_none() {
        let remedy = suggest(name, methods.iter().map(MethodDescriptor::name));
        draft.fail(keys, format!("the API has no unary method `{name}`"), remedy);
    }
    found
}

pub fn lay_out_requests(draft: &mut Draft<'_>, _: &Targets) {
    let (config, resource) = (draft.settings.methods.clone(), draft.resource.clone());
    let reading = if resource.get.as_ref().is_some_and(|get| lists(draft, get)) { Purpose::List } else { Purpose::Get };
    let mut standard = |key, purpose, method: &Option<MethodDescriptor>, settings: Option<Switch<MethodConfig>>| {
        let overrides = settings.and_then(|switch| switch.on()).unwrap_or_default().request;
        Some(lay_out(draft, key, method.as_ref()?, purpose, &overrides))
    };
    let get = standard("get", reading, &resource.get, config.get.map(Switch::Set));
    let list = standard("list", Purpose::List, &resource.list, config.list);
    let create = standard("create", Purpose::Create, &resource.create, config.create);
    let update = standard("update", Purpose::Update, &resource.update, config.update);
    let delete = standard("delete", Purpose::Delete, &resource.delete, config.delete);
    let undelete = standard("undelete", Purpose::Undelete, &resource.undelete, config.undelete);

    for name in &config.extra {
        let extra = find(draft, "extra", name);
        draft.kind.methods.extend(extra);
    }
    let methods = &mut draft.kind.definition.methods;
    (methods.get, methods.list, methods.create) = (get.unwrap_or_default(), list, create);
    (methods.update, methods.delete) = (update, delete);
    methods.soft_delete = undelete.map(|method| SoftDelete { undelete: Some(method), ..SoftDelete::default() });
}

pub fn lay_out(
    draft: &mut Draft<'_>,
    key: &str,
    method: &MethodDescriptor,
    purpose: Purpose,
    overrides: &BTreeMap<String, InputConfig>,
) -> Method {
    let mut reasons = requests::Reasons::default();
    let mut request = requests::infer_noting(&draft.resource, method, purpose, &mut reasons);
    if purpose == Purpose::Create && draft.kind.definition.identity.id != IdSource::Client {
        request.retain(|_, input| *input != Input::Id);
    }
    // Such a mask would erase the very fields that were edited.
    let clears = |name: &str| {
        let field = method.input().get_field_by_name(name);
        field.is_some_and(|field| draft.behaviors.comments.of_field(&field).contains("fields to be cleared"))
    };
    request.retain(|field, input| *input != Input::Mask || !clears(field));
    for field in overrides.keys() {
        let found = field_keys::resolve_path(&method.input(), field, draft.place(&["methods", key, "request", field]));
        draft.errors.keep(found);
    }
    apply(draft, &["methods", key], overrides, &mut request);
    lives::respell(&draft.kind.definition.identity, &mut request, purpose == Purpose::Create);
    reasons.0.retain(|field, _| !overrides.contains_key(field));
    for (field, input, because) in request.iter().filter_map(|(field, it)| Some((field, it, reasons.0.get(field)?))) {
        draft.explain_input(method.full_name(), field, input, draft.evidence(because));
    }
    draft.explain_overrides(&["methods", key], method, overrides, &request);
    let id = draft.resource.patterns.first().and_then(NamePattern::id_variable);
    let locates = |input: &Input| match input {
        // The parent's parts alone could aim a Delete at all that is under it.
        Input::Variable(variable) => id.is_none_or(|id| id == variable),
        Input::Text(wording) => wording.usual.words().any(|word| word == "id" || id.is_none_or(|id| id == word)),
        Input::Field(outer) => {
            draft.kind.definition.identity.fields.keys().any(|path| path.starts_with(&format!("{outer}.")))
        }
        _ => matches!(input, Input::Name | Input::Id | Input::Body),
    };
    let is_unique = draft.resource.patterns.iter().all(|pattern| pattern.variables().next().is_none());
    if !matches!(purpose, Purpose::List | Purpose::Create) && !is_unique && !request.values().any(locates) {
        let remedy = format!("say which field takes it, as in `methods.{key}.request: {{book: name}}`");
        draft.fail(
            &["methods", key],
            format!("no field of {}'s request takes the resource's name", method.name()),
            remedy,
        );
    }
    draft.kind.methods.push(method.clone());
    let items = resource::items_field(method, &draft.kind.message).filter(|_| purpose == Purpose::List);
    if purpose == Purpose::List && items.is_none() {
        draft.fail(
            &["methods", key],
            format!("{} returns no list of the resource", method.name()),
            "name one that does",
        );
    }
    Method { name: method.full_name().to_owned(), request, items: items.map(|field| field.name().to_owned()) }
}

/// Lays the configured inputs over the inferred ones.
pub fn apply(draft: &mut Draft<'_>, keys: &[&str], overrides: &BTreeMap<String, InputConfig>, inputs: &mut Inputs) {
    for (field, config) in overrides {
        let input = match config.clone() {
            InputConfig::None => {
                inputs.remove(field);
                continue;
            }
            InputConfig::Name => Input::Name,
            InputConfig::Parent => Input::Parent,
            InputConfig::Id => Input::Id,
            InputConfig::Body => Input::Body,
            InputConfig::Mask => Input::Mask,
            InputConfig::RequestId => Input::RequestId,
            InputConfig::Etag => Input::Etag,
            InputConfig::Force => Input::Force { when: None },
            InputConfig::ForceWhen { spec, equals } => Input::Force { when: Some((spec, equals)) },
            InputConfig::Operation => Input::Operation,
            InputConfig::Annotation(name) => Input::Annotation(name),
            InputConfig::Spec(path) => Input::Spec(path),
            InputConfig::Value(value) => Input::Value(value),
            InputConfig::Text(text) => worded(draft, keys, Wording::of(Text(text))),
            InputConfig::TextBy { spec, cases, otherwise } => {
                let cases = cases.into_iter().map(|(value, text)| (value, Text(text))).collect();
                worded(draft, keys, Wording { usual: Text(otherwise), spec: Some(spec), cases })
            }
            InputConfig::Field(path) => {
                draft.check_paths(keys, [&path]);
                Input::Field(path)
            }
            InputConfig::Added(path) => {
                draft.check_paths(keys, [&path]);
                Input::Added(path)
            }
            InputConfig::Removed(path) => {
                draft.check_paths(keys, [&path]);
                Input::Removed(path)
            }
            InputConfig::Variable(variable) => {
                super::identity::check_variable(draft, keys, &variable);
                Input::Variable(variable)
            }
        };
        inputs.insert(field.clone(), input);
    }
}

fn worded(draft: &mut Draft<'_>, keys: &[&str], wording: Wording) -> Input {
    wording.texts().for_each(|text| lives::check_text(draft, keys, text, &[]));
    Input::Text(wording)
}
