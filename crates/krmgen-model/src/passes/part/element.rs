//! A kind that is one element of a list in another kind's resource.

use heck::{ToLowerCamelCase, ToSnakeCase};
use krmgen_definition::{Element, IdSource, Input, Method, Part, UpdateStyle};
use krmgen_kind::{IdForm, NamePattern};
use prost_reflect::{FieldDescriptor, Kind as FieldKind, MessageDescriptor, MethodDescriptor};

use super::super::{Draft, Named, Staged, endpoint, field_keys, methods, protocol};
use crate::Kind;
use crate::config::{MethodConfig, PartConfig, Switch};
use crate::diagnostic::suggest;
use crate::naming;
use crate::resource::requests::{self, Inputs, Purpose};
use crate::resource::{Resource, is_string};
use crate::schema::{self, JsonType, Leaf, dotted};
use crate::targets::Targets;

/// Gives each element its name, so that other kinds can refer to it.
pub fn place_under_documents(drafts: &mut [Staged<'_, Named>]) {
    let wholes = drafts.iter().filter(|draft| !super::is_part(draft));
    let wholes: Vec<_> = wholes.map(|draft| (draft.config, draft.resource.clone())).collect();
    for draft in drafts {
        let Some(config) = draft.settings.part.clone() else { continue };
        let siblings = wholes.iter().filter(|(whole, _)| whole.service == draft.config.service);
        let Some((_, document)) = siblings.clone().find(|(whole, _)| whole.kind == config.of) else {
            let remedy = suggest(&config.of, siblings.map(|(whole, _)| &whole.kind));
            draft.fail(&["part", "of"], format!("this service has no whole kind `{}`", config.of), remedy);
            continue;
        };
        let Some(list) = find_list(draft, &config, document) else { continue };
        let noun = list.rsplit('.').next().unwrap_or_default();
        let collection = noun.to_lower_camel_case();
        let id = if holds_names(&document.message, &list) {
            naming::singular(noun)
        } else {
            draft.kind.message.name().to_snake_case()
        };
        let form = if is_map(&document.message, &list) { IdForm::Escaped } else { IdForm::Segment };
        let beneath = |parent: &NamePattern| {
            Some(format!("{parent}/{collection}/{{{id}}}").parse::<NamePattern>().ok()?.with_id_form(form))
        };
        // A part has the methods of the document's first collection, so it cannot lie in the others.
        let reached = document.patterns.len().saturating_sub(document.elsewhere.len());
        let patterns = document.patterns.iter().take(reached).filter_map(beneath).collect();
        let bare = Resource::around(&draft.kind.message, None);
        draft.resource = Resource { patterns, get: document.get.clone(), ..bare };
        draft.settings.part = Some(PartConfig { field: Some(list), ..config });
    }
}

fn is_map(document: &MessageDescriptor, path: &str) -> bool {
    schema::resolve(document, path).and_then(|mut along| along.pop()).is_some_and(|field| field.is_map())
}

fn is_strings(field: &FieldDescriptor) -> bool {
    field.is_list() && field.kind() == FieldKind::String
}

/// Whether the document has only the name or the id of each part.
fn holds_names(document: &MessageDescriptor, path: &str) -> bool {
    schema::resolve(document, path).and_then(|mut along| along.pop()).is_some_and(|field| is_strings(&field))
}

fn find_list(draft: &mut Draft<'_>, config: &PartConfig, document: &Resource) -> Option<String> {
    let (message, holder) = (draft.kind.message.clone(), &document.message);
    let holds = |field: &FieldDescriptor| {
        let has_text_keys = |entry: &MessageDescriptor| is_string(&entry.map_entry_key_field());
        (field.is_list() || field.is_map() && field.kind().as_message().is_some_and(has_text_keys))
            && schema::element_kind(field).as_message() == Some(&message)
    };
    let candidates: Vec<_> = match &config.field {
        Some(path) => {
            let along = schema::resolve(holder, path).unwrap_or_default();
            let is_direct = along.iter().rev().skip(1).all(|step| !step.is_list() && !step.is_map());
            let list = along.last().filter(|field| is_direct && (holds(field) || is_strings(field)));
            list.map(|_| path.clone()).into_iter().collect()
        }
        None => holder.fields().filter(holds).map(|field| field.name().to_owned()).collect(),
    };
    let Ok([only]) = <[_; 1]>::try_from(candidates) else {
        let cause = format!("it is not known which list of {} holds a {}", holder.name(), message.name());
        draft.fail(&["part", "field"], cause, "give the proto path of a list that lies in no other list or map");
        return None;
    };
    Some(only)
}

/// Settles the id and the methods. None if a mistake leaves nothing to go on with.
pub fn lay_out_element(draft: &mut Draft<'_>, wholes: &[&Kind], targets: &Targets) -> Option<()> {
    let config = draft.settings.part.clone().filter(|_| draft.errors.0.is_empty())?;
    let whole =
        wholes.iter().find(|kind| kind.config.kind == config.of && kind.definition.methods.get != Method::default())?;
    let field = config.field.clone()?;
    let (in_map, by_name) = (is_map(&whole.message, &field), holds_names(&whole.message, &field));
    let key = if in_map || by_name && config.key.is_none() { String::new() } else { find_key(draft, &config)? };
    if config.merged && !in_map {
        draft.fail(&["part", "merged"], format!("`{field}` is no map"), "remove `merged`");
    }
    draft.explain_setting(&["part"], "part", format!("an element of `{field}` in a {}", config.of), "it is a part");
    let identity = &mut draft.kind.definition.identity;
    identity.id = IdSource::Client;
    identity.id_field = Some(draft.settings.identity.id_field.clone().unwrap_or_else(|| "resourceID".to_owned()));
    identity.fields.extend((!key.is_empty()).then(|| (key.clone(), Input::Id)));
    identity.sent_at_create = true;
    draft.reserved.insert(key.clone());

    let settings = draft.settings.methods.clone();
    let mut verb = |verb, purpose, switch| method_for(draft, whole, &key, (verb, purpose), switch);
    let create = verb("create", Purpose::Create, settings.create);
    let update = verb("update", Purpose::Update, settings.update);
    let delete = verb("delete", Purpose::Delete, settings.delete);
    let edits: Vec<_> =
        [&create, &update, &delete].into_iter().flatten().filter(|it| Part::is_edit(it)).cloned().collect();
    if by_name && !edits.is_empty() {
        let remedy =
            "name the methods that add and remove one in `methods.create` and `.delete`, and set `.update: false`";
        draft.fail(&["part", "field"], format!("`{field}` holds only names, so no part can be written to it"), remedy);
        return None;
    }
    let methods = &mut draft.kind.definition.methods;
    (methods.get, methods.create, methods.update, methods.delete) = (Part::edit("get"), create, update, delete);

    // Its own methods end as those of the document do.
    let (ours, theirs) = (&mut draft.settings.methods, &whole.config.settings.methods);
    ours.poll = ours.poll.take().or_else(|| theirs.poll.clone());
    ours.operation = ours.operation.take().or_else(|| theirs.operation.clone());
    draft.settings.regional_endpoint.clone_from(&whole.config.settings.regional_endpoint);
    endpoint::find_endpoint(draft, targets);
    protocol::find_operation(draft, targets);

    let write = if edits.is_empty() { None } else { Some(find_write(draft, &config, whole, &field)?) };
    if !config.also_in_spec {
        check_not_in_spec(draft, whole, &field);
    }
    let document = super::as_document(draft, whole, write);
    let protocol = &mut draft.kind.definition.protocol;
    protocol.operation = protocol.operation.take().or_else(|| document.protocol.operation.clone());
    for (edit, rpc) in edits.iter().filter_map(|edit| Some((edit, document.protocol.methods.get(&write?.name)?))) {
        protocol.methods.entry(edit.name.clone()).or_default().completion = rpc.completion.clone();
    }
    if let Some(poll) = document.protocol.operation.as_ref().map(|rules| &rules.poll.name) {
        protocol.methods.extend(document.protocol.methods.get(poll).map(|rpc| (poll.clone(), rpc.clone())));
    }
    draft.kind.definition.part =
        Some(Part::Element(Element { document: document.into(), field, key, merged: config.merged }));
    Some(())
}

fn find_key(draft: &mut Draft<'_>, config: &PartConfig) -> Option<String> {
    let key = config.key.clone().unwrap_or_else(|| "name".to_owned());
    let field = draft.kind.message.get_field_by_name(&key).filter(|field| !field.is_list());
    let json = field.and_then(|field| Leaf::of(&field.kind())).map(|leaf| leaf.json_type());
    if !matches!(json, Some(JsonType::String | JsonType::Integer | JsonType::Unsigned)) {
        let cause = format!("{} has no string or number `{key}`", draft.kind.message.name());
        draft.fail(&["part", "key"], cause, "name the field that tells an element from the others in `part.key`");
        return None;
    }
    Some(key)
}

/// The method that config names, else an edit of the document.
fn method_for(
    draft: &mut Draft<'_>,
    whole: &Kind,
    key: &str,
    (verb, purpose): (&str, Purpose),
    switch: Option<Switch<MethodConfig>>,
) -> Option<Method> {
    let config = switch.map_or(Some(MethodConfig::default()), |switch| switch.on())?;
    let Some(name) = &config.name else { return Some(Part::edit(verb)) };
    let descriptor = methods::find(draft, verb, name)?;
    let mut request = infer(draft, whole, key, &descriptor, purpose);
    for (field, input) in &request {
        let because = match input {
            Input::Body => "it has the element's type",
            Input::Id => "it is named after the element or its key",
            _ => "it would take that in a method of the document",
        };
        draft.explain_input(descriptor.full_name(), field, input, draft.evidence(because));
    }
    for field in config.request.keys() {
        let place = draft.place(&["methods", verb, "request", field]);
        draft.errors.keep(field_keys::resolve_path(&descriptor.input(), field, place));
    }
    methods::apply(draft, &["methods", verb], &config.request, &mut request);
    draft.explain_overrides(&["methods", verb], &descriptor, &config.request, &request);
    // With only the document's name, a remove could take all its elements.
    if !request.values().any(says_which) {
        let remedy = format!("say which does, as in `methods.{verb}.request: {{{key}: id}}`");
        draft.fail(&["methods", verb], format!("no field of {name}'s request is known to say which element"), remedy);
    }
    let name = descriptor.full_name().to_owned();
    draft.kind.methods.push(descriptor);
    Some(Method { name, request, ..Method::default() })
}

fn says_which(input: &Input) -> bool {
    match input {
        Input::Text(wording) => wording.texts().all(|text| text.words().any(|word| word == "id")),
        other => matches!(other, Input::Body | Input::Id | Input::Name),
    }
}

/// Such a method is about the document, and takes the element or its key besides.
fn infer(draft: &Draft<'_>, whole: &Kind, key: &str, method: &MethodDescriptor, purpose: Purpose) -> Inputs {
    let patterns: Vec<_> = whole.definition.identity.forms.iter().map(|form| form.pattern.clone()).collect();
    let id = patterns.first().and_then(NamePattern::id_variable).unwrap_or_default().to_owned();
    let document = Resource { patterns, ..Resource::around(&whole.message, None) };
    let of_element = |(field, input)| match input {
        Input::Name => Some((field, Input::Parent)),
        Input::Id => Some((field, Input::Variable(id.clone()))),
        Input::Variable(_) | Input::RequestId | Input::ValidateOnly => Some((field, input)),
        _ => None,
    };
    let mut inputs: Inputs =
        requests::infer(&document, method, Purpose::Delete).into_iter().filter_map(of_element).collect();
    let (request, noun) = (method.input(), draft.kind.message.name().to_snake_case());
    inputs.extend(requests::body_field(&request, &draft.kind.message).map(|field| (field, Input::Body)));
    let is_free = |name: &String| request.get_field_by_name(name).is_some() && !inputs.contains_key(name);
    let id = [format!("{noun}_{key}"), format!("{noun}_id"), key.to_owned(), noun].into_iter().find(is_free);
    let mask = Some("update_mask".to_owned()).filter(|name| purpose == Purpose::Update && is_free(name));
    inputs.extend(id.map(|field| (field, Input::Id)).into_iter().chain(mask.map(|field| (field, Input::Mask))));
    inputs
}

/// The document's method that takes the list, if writing through it can lose nothing.
fn find_write<'k>(draft: &mut Draft<'_>, config: &PartConfig, whole: &'k Kind, field: &str) -> Option<&'k Method> {
    let (definition, top) = (&whole.definition, field.split('.').next().unwrap_or_default());
    let route = definition.methods.routes.iter().find(|route| route.fields.iter().any(|routed| routed == top));
    let write = route.map(|route| &route.method).or(definition.methods.update.as_ref());
    let rpc = write.and_then(|method| definition.protocol.methods.get(&method.name));
    let hides =
        |message| field_keys::reached_fields(message).into_iter().find(|it| draft.behaviors.rules(None, it).unreadable);
    let replaces = rpc.is_some_and(|rpc| rpc.update == Some(UpdateStyle::Replace));
    // The write to a merged map holds no entry of another's.
    let hidden = hides(if replaces { &whole.message } else { &draft.kind.message }).filter(|_| !config.merged);
    let own_methods = "name the methods that add, change and remove one in `methods.create`, `.update` and `.delete`";
    let (cause, remedy) = match (rpc, hidden) {
        (None, _) => (format!("{} has no method that updates `{field}`", config.of), own_methods.to_owned()),
        (_, Some(hidden)) => (
            format!("reads leave out {}, so writing back what was read would erase it", hidden.full_name()),
            own_methods.to_owned(),
        ),
        (Some(rpc), _) if rpc.token.is_none() && !config.without_token && !config.merged => (
            format!("{} has no concurrency token, so a write could undo another client's", config.of),
            format!("set that kind's `token`, or {own_methods}, or accept the risk with `part.withoutToken: true`"),
        ),
        _ => return write,
    };
    draft.fail(&["part"], cause, remedy);
    None
}

fn check_not_in_spec(draft: &mut Draft<'_>, whole: &Kind, field: &str) {
    let mut is_shown = false;
    whole.schema.walk(whole.schema.spec, &mut |along| {
        let steps = along.iter().filter_map(|step| step.mapping()).flat_map(|mapping| mapping.path.clone());
        let path = dotted(&steps.collect::<Vec<_>>());
        is_shown |= path == field;
        path.is_empty() || field.starts_with(&format!("{path}."))
    });
    if is_shown {
        let kind = &whole.config.kind;
        let remedy = format!("add `fields: {{{field}: {{omit: internal, because: …}}}}` to that kind");
        draft.fail(&["part", "of"], format!("{kind} has `{field}` in its spec, and would overwrite the parts"), remedy);
    }
}
