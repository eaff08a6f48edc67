//! How each method travels and ends: its bindings, reply, completion, update style and token.

use krmgen_definition::{
    Completion, Glob, HttpBody, HttpRule, Input, Method, OperationRules, RoutingParameter, Rpc, Template, TemplatePart,
    Transport, UpdateStyle,
};
use prost_reflect::{FieldDescriptor, MessageDescriptor, MethodDescriptor};

use super::{Draft, field_keys, methods};
use crate::config::{OperationConfig, Switch, TransportConfig, UpdateStyleConfig};
use crate::diagnostic::{Place, suggest};
use crate::naming;
use crate::protos::annotations;
use crate::resource::operation::{self, Handle};
use crate::resource::requests;
use crate::schema::{self, Leaf};
use crate::targets::Targets;

/// Settles the kind's concurrency token, and which request fields take it.
pub fn find_token(draft: &mut Draft<'_>, _: &Targets) {
    let token = draft.settings.token.clone().or_else(|| inferred_token(draft));
    if draft.settings.token.is_some() || token.is_none() {
        let absent = "there is no `etag`, nor a fingerprint or version whose comment says that it guards writes";
        draft.explain_setting(&["token"], "token", token.as_deref().unwrap_or("none"), absent);
    }
    draft.check_paths(&["token"], &token);
    let field = token.as_ref().and_then(|path| schema::resolve(&draft.kind.message, path)?.pop());
    let (descriptors, methods) = (&draft.kind.methods, &mut draft.kind.definition.methods);
    let routes = methods.routes.iter_mut().map(|route| &mut route.method);
    for method in methods.update.iter_mut().chain(&mut methods.delete).chain(routes) {
        let request = descriptors.iter().find(|known| known.full_name() == method.name).map(MethodDescriptor::input);
        // The field called `etag` has been laid out already, and config may have taken it out.
        let twin = request.zip(field.as_ref()).and_then(|(request, token)| {
            request.get_field_by_name(token.name()).filter(|twin| twin.kind() == token.kind() && twin.name() != "etag")
        });
        if let Some(twin) = twin.filter(|_| !method.request.contains_key("")) {
            method.request.entry(twin.name().to_owned()).or_insert(Input::Etag);
        }
    }
    if draft.settings.token_in_header && token.is_none() {
        draft.fail(&["tokenInHeader"], "the resource has no token to send", "name its field in `token`");
    }
    draft.kind.definition.protocol.token_in_header = draft.settings.token_in_header;
    draft.kind.definition.etag = token;
}

fn inferred_token(draft: &Draft<'_>) -> Option<String> {
    let message = &draft.kind.message;
    let text = |name: &str| {
        let field = message.get_field_by_name(name).filter(|field| !field.is_list())?;
        matches!(Leaf::of(&field.kind())?, Leaf::String | Leaf::Bytes).then_some(field)
    };
    // A certificate has a fingerprint too.
    let guards_writes = |field: &FieldDescriptor| {
        let comment = draft.behaviors.comments.of_field(field).to_lowercase();
        ["optimistic", "concurren", "up-to-date"].iter().any(|word| comment.contains(word))
    };
    let versioned = |part: FieldDescriptor| {
        let path = format!("{0}.{0}_version", part.name());
        schema::resolve(message, &path)?.pop().filter(|version| !part.is_list() && guards_writes(version)).map(|_| path)
    };
    let top_level = text("etag").or_else(|| text("fingerprint").filter(guards_writes));
    let token = top_level.map(|field| field.name().to_owned()).or_else(|| message.fields().find_map(versioned))?;
    let because = if token == "etag" { "it has the standard name" } else { "its comment says that it guards writes" };
    draft.explain("token", &token, because);
    Some(token)
}

/// Finds how the kind's operations are polled, or refuses a kind whose writes could not be followed.
pub fn find_operation(draft: &mut Draft<'_>, _: &Targets) {
    let config = draft.settings.methods.clone();
    draft.explain_setting(&["methods", "operation"], "operations", "none", "its document has none");
    let Some(settings) = config.operation.as_ref().map_or(Some(OperationConfig::default()), Switch::on) else { return };
    draft.explain("operations", "none", "no write returns an operation");
    let named = config.poll.and_then(|name| methods::find(draft, "poll", &name));
    let known = named.as_ref().map(operation::polled_by);
    let writes = draft.kind.methods.iter().filter(|method| !is_read(draft, method));
    let started: Vec<_> = writes
        .filter_map(|write| Some((write.clone(), operation::handle(write, &draft.kind.message, known.as_ref())?)))
        .filter(|(write, handle)| {
            // The operations of another API are the business of the hook that starts them.
            let is_own = other_host(draft, write).is_none();
            is_the_runtimes(draft, write)
                || is_own && handle.message.as_ref().is_some_and(|m| m.name().ends_with("Operation"))
        })
        .collect();
    let Some((first, handle)) = started.first() else { return };
    let writes: Vec<_> = started.iter().map(|(write, _)| write.name()).collect();
    draft.explain("operations", writes.join(", "), "the reply is or holds an operation, or has the name of one");
    let named = named.zip(Some("the kind's document is polled with it"));
    let Some((poll, because)) = named.or_else(|| operation::poll_method_because(first, handle)) else {
        let remedy = "name the method that does in `methods.poll`, or set `methods.operation: false` if the write has \
                      ended by then";
        return draft.fail(
            &["methods"],
            format!("{} returns an operation, and no method is known to read it", first.name()),
            remedy,
        );
    };
    draft.explain_setting(&["methods", "poll"], "poll", poll.name(), because);
    let message = operation::polled_by(&poll);
    for (write, Handle { message: other, .. }) in &started {
        if other.as_ref().is_some_and(|other| *other != message) {
            let cause = format!("{} returns another sort of operation than {} reads", write.name(), poll.name());
            draft.fail(&["methods"], cause, "leave that method out, or name another in `methods.poll`");
        }
    }
    let mut rules = operation::infer(&draft.resource, &poll);
    for (field, input) in &rules.poll.request {
        let because = "the poll's URL has it in that place, or it is the request's only string";
        draft.explain_input(poll.full_name(), field, input, draft.evidence(because));
    }
    configure(draft, settings, &poll, &message, &mut rules);
    explain_rules(draft, &rules, &message);
    if let Some(key) = operation::gap(&rules, &message) {
        let cause = format!("the protos do not show how to follow {}", message.full_name());
        draft.fail(&["methods", "operation"], cause, format!("set `methods.operation.{key}`"));
    }
    let polled = requests::body_field(&poll.output(), &message).unwrap_or_default();
    let paths = started.into_iter().map(|(write, handle)| (write, handle.path)).chain([(poll.clone(), polled)]);
    for (method, path) in paths {
        let rpc = draft.kind.definition.protocol.methods.entry(method.full_name().to_owned()).or_default();
        rpc.completion = Completion::Operation(path);
    }
    draft.kind.methods.push(poll);
    draft.kind.definition.protocol.operation = Some(rules);
}

fn explain_rules(draft: &Draft<'_>, rules: &OperationRules, message: &MessageDescriptor) {
    let errors = [&rules.error.status, &rules.error.details, &rules.error.http_code];
    for (key, values) in [
        ("name", vec![rules.name.clone()]),
        ("state", vec![rules.state.clone()]),
        ("done", rules.done.clone()),
        ("failed", rules.failed.clone()),
        ("error", errors.into_iter().flatten().cloned().collect()),
        ("target", rules.target.iter().cloned().collect()),
    ] {
        if !values.is_empty() {
            let (keys, because) = (["methods", "operation", key], operation::rule_for(key, message));
            draft.explain_setting(&keys, format!("operation {key}"), values.join(", "), because);
        }
    }
}

fn is_read(draft: &Draft<'_>, method: &MethodDescriptor) -> bool {
    [&draft.resource.get, &draft.resource.list].into_iter().flatten().any(|read| read == method)
        || draft.kind.definition.methods.side_reads.iter().any(|read| read.method.name == method.full_name())
}

/// False for a method that only hooks call. That may well read some other thing which has a state.
fn is_the_runtimes(draft: &Draft<'_>, method: &MethodDescriptor) -> bool {
    draft.kind.definition.methods.all().any(|known| known.name == method.full_name())
}

fn configure(
    draft: &mut Draft<'_>,
    config: OperationConfig,
    poll: &MethodDescriptor,
    message: &MessageDescriptor,
    rules: &mut OperationRules,
) {
    let keys = ["methods", "operation"];
    let in_operation = [&config.name, &config.state, &config.error, &config.target].into_iter().flatten();
    let paths =
        in_operation.map(|path| (message.clone(), path)).chain(config.request.keys().map(|path| (poll.input(), path)));
    for (holder, path) in paths {
        let found = field_keys::resolve_path(&holder, path, draft.place(&keys));
        draft.errors.keep(found);
    }
    methods::apply(draft, &keys, &config.request, &mut rules.poll.request);
    draft.explain_overrides(&keys, poll, &config.request, &rules.poll.request);
    if let Some(path) = config.error.filter(|path| schema::resolve(message, path).is_some()) {
        match operation::error_at(message, &path) {
            Some(error) => rules.error = error,
            None => draft.fail(&keys, format!("`{path}` is no error"), "name a string, or a message with a `message`"),
        }
    }
    if let Some(state) = config.state {
        (rules.state, rules.done, rules.failed) = (state, Vec::new(), Vec::new());
    }
    let state = schema::resolve(message, &rules.state).and_then(|mut path| path.pop()).map(|field| field.kind());
    if let Some(prost_reflect::Kind::Enum(values)) = state {
        let known: Vec<_> = values.values().map(|value| value.name().to_owned()).collect();
        for value in config.done.iter().chain(&config.failed).filter(|value| !known.contains(value)) {
            draft.fail(&keys, format!("`{}` has no value `{value}`", rules.state), suggest(value, &known));
        }
    }
    for (given, inferred) in [(config.done, &mut rules.done), (config.failed, &mut rules.failed)] {
        if !given.is_empty() {
            *inferred = given;
        }
    }
    rules.name = config.name.unwrap_or(std::mem::take(&mut rules.name));
    rules.target = config.target.or(rules.target.take());
}

/// Fills in the protocol of each method, and picks the transport.
pub fn describe_methods(draft: &mut Draft<'_>, _: &Targets) {
    let service = draft.project.services.get(&draft.config.service).cloned().unwrap_or_default();
    let place = Place::file(format!("services/{}/service.yaml", draft.config.service));
    let operations_path = service.operations_path.and_then(|path| {
        let template =
            path.parse::<Template>().ok().filter(|path| path.variables().map(|(field, _)| field).eq(["name"]));
        let remedy = "write it as in /v1/{name=operations/**}";
        draft.errors.keep(
            template.ok_or_else(|| place.clone().says(format!("`{path}` is not the path of an operation"), remedy)),
        )
    });
    for method in draft.kind.methods.clone() {
        let laid_out = draft.kind.definition.methods.all().find(|known| known.name == method.full_name());
        let mut rpc = Rpc {
            host: other_host(draft, &method),
            http: HttpRule::of(&method),
            routing: RoutingParameter::of(&method),
            resource: requests::body_field(&method.output(), &draft.kind.message),
            token: laid_out.and_then(|method| token_of(draft, method)),
            ..draft.kind.definition.protocol.methods.get(method.full_name()).cloned().unwrap_or_default()
        };
        rpc.update = update_style(draft, &method, &rpc.http);
        if draft.kind.definition.polls().any(|poll| poll.name == method.full_name()) && rpc.host.is_none() {
            rpc.wait = operation::wait_method(&method).map(|wait| wait.full_name().to_owned());
        }
        if method.full_name() == operation::STANDARD_POLL {
            rpc.http = standard_poll_rules(draft, operations_path.clone());
        }
        draft.kind.definition.protocol.methods.insert(method.full_name().to_owned(), rpc);
    }
    // Listing a token in `fields` puts it in the spec, as older CRDs have it.
    let tokens = draft.kind.definition.tokens().filter(|token| !draft.behaviors.fields.0.contains_key(*token));
    draft.reserved.extend(tokens.cloned());

    let is_converted = draft.kind.methods.iter().any(annotations::is_rest_only);
    let protocol = &mut draft.kind.definition.protocol;
    // Where the owner converted a REST API, every field became optional, whether or not the service tells zero from none.
    protocol.omits_zeros = draft.kind.methods.iter().any(|method| annotations::operation_service(method).is_some());
    protocol.transport = match service.transport {
        Some(TransportConfig::Rest) => Transport::Rest,
        None if is_converted => Transport::Rest,
        Some(TransportConfig::Grpc) | None => Transport::Grpc,
    };
    // A part's edit of its document is no method of the service, whose name would have a dot.
    let unbound = protocol.methods.iter().filter(|(name, rpc)| name.contains('.') && rpc.http.is_empty());
    for (name, _) in unbound.filter(|_| protocol.transport == Transport::Rest) {
        let remedy = "give it a `google.api.http` option, or set `transport: grpc`";
        draft.errors.push(place.clone().says(format!("{name} has no HTTP binding"), remedy));
    }
}

/// The host of a method that belongs to another API. Each service answers the standard poll itself.
fn other_host(draft: &Draft<'_>, method: &MethodDescriptor) -> Option<String> {
    let (service, own) = (method.parent_service(), draft.resource.get.as_ref()?.parent_service());
    let is_foreign = service.package_name() != own.package_name() && method.full_name() != operation::STANDARD_POLL;
    annotations::default_host(service)
        .filter(|host| is_foreign && Some(host) != annotations::default_host(own).as_ref())
}

/// A setter may have a token of its own, such as `label_fingerprint`.
fn token_of(draft: &Draft<'_>, method: &Method) -> Option<String> {
    let is_create = draft.kind.definition.methods.create.as_ref() == Some(method);
    let own = method.request.values().find_map(|input| match input {
        Input::Field(path) if path.ends_with("_fingerprint") || path.ends_with("_etag") => Some(path.clone()),
        _ => None,
    });
    let token = draft.kind.definition.etag.clone();
    let carries = |input: &Input| {
        matches!(input, Input::Body | Input::Etag)
            || matches!(input, Input::Field(path) if token.as_ref() == Some(path))
    };
    let is_route = draft.kind.definition.methods.routes.iter().any(|route| route.method == *method);
    own.filter(|_| is_route).or(token.clone().filter(|_| !is_create && method.request.values().any(carries)))
}

fn update_style(draft: &Draft<'_>, descriptor: &MethodDescriptor, http: &[HttpRule]) -> Option<UpdateStyle> {
    let methods = &draft.kind.definition.methods;
    let mut updates = methods.update.iter().chain(methods.routes.iter().map(|route| &route.method));
    let method = updates.find(|method| method.name == descriptor.full_name())?;
    let (style, because) = match draft.settings.methods.update_style {
        _ if method.field_for(&Input::Mask).is_some() => (UpdateStyle::Mask, Some("its request takes one")),
        _ if method.field_for(&Input::Body).is_none() => (UpdateStyle::Setter, Some("its request lacks the resource")),
        Some(UpdateStyleConfig::MergePatch) => (UpdateStyle::MergePatch, None),
        Some(UpdateStyleConfig::Replace) => (UpdateStyle::Replace, None),
        None if http.first().is_some_and(|rule| rule.verb == "PATCH") && can_merge(draft, descriptor) => {
            (UpdateStyle::MergePatch, Some("it is a PATCH with no mask"))
        }
        None => (UpdateStyle::Replace, Some("it takes no mask, and is no PATCH whose JSON the service merges")),
    };
    let (topic, value) = (format!("style of {}", descriptor.name()), heck::AsKebabCase(format!("{style:?}")));
    match because {
        Some(because) => draft.explain(topic, value, because),
        None => draft.explain_setting(&["methods", "updateStyle"], topic, value, "other settings imply it"),
    }
    Some(style)
}

/// A service with a `default_host` turns JSON into a message first, and so sees no nulls, unless it says otherwise.
fn can_merge(draft: &Draft<'_>, patch: &MethodDescriptor) -> bool {
    let comment = draft.behaviors.comments.of_method(patch).to_lowercase();
    annotations::default_host(patch.parent_service()).is_none()
        || annotations::is_rest_only(patch)
        || ["merge patch", "patch semantics"].iter().any(|words| comment.contains(words))
}

/// A service's config binds the standard poll, and is not among its protos. Nearly all put it under their version.
fn standard_poll_rules(draft: &Draft<'_>, configured: Option<Template>) -> Vec<HttpRule> {
    let inferred = || {
        let get = HttpRule::of(draft.resource.get.as_ref()?).into_iter().next()?;
        let words: Vec<_> = get
            .path
            .parts
            .iter()
            .map_while(|part| match part {
                TemplatePart::Fixed(Glob::Word(word)) => Some(word.as_str()),
                _ => None,
            })
            .collect();
        let prefix =
            words[..words.iter().position(|word| naming::is_version(word)).map_or(0, |version| version + 1)].join("/");
        let paths =
            ["{name=**/operations/**}", "operations/{name}"].map(|path| format!("{prefix}/{path}").parse().ok());
        paths.into_iter().collect::<Option<Vec<Template>>>()
    };
    let paths = configured.map(|path| vec![path]).or_else(inferred).unwrap_or_default();
    paths
        .into_iter()
        .map(|path| HttpRule { verb: "GET".into(), path, body: HttpBody::None, response_body: None })
        .collect()
}
