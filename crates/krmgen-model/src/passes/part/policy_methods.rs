//! Finds the two methods that read and write the policy of a kind, and what goes in their requests.

use krmgen_definition::{
    Definition, Glob, HttpBody, HttpRule, Input, Method, NameForm, RoutingParameter, Rpc, TemplatePart, Transport,
};
use krmgen_kind::NamePattern;
use prost_reflect::{DescriptorPool, MessageDescriptor, MethodDescriptor, ServiceDescriptor};

use crate::config::{IamTarget, TransportConfig};
use crate::diagnostic::{Diagnostic, Place};
use crate::protos::annotations;
use crate::resource::requests::{self, Inputs, Purpose};
use crate::resource::{self, Resource};
use crate::{Kind, naming, schema, targets};

/// The policy as a resource, and the descriptors of its Get and its Update.
type Found = (Definition, [MethodDescriptor; 2]);

/// Without this version, a read hides conditions, and writing it back would lose them.
const WITH_CONDITIONS: u8 = 3;
const VERSION_FIELDS: [&str; 3] =
    ["options.requested_policy_version", "options_requested_policy_version", "requested_policy_version"];

/// The methods in the package of the kind's Get whose URLs take its names.
pub fn inferred(kind: &Kind) -> Option<Found> {
    let own = own_get(kind)?.parent_service().clone();
    let services = resource::services_near(&kind.message);
    let mut services: Vec<_> = services.iter().filter(|other| other.package_name() == own.package_name()).collect();
    services.sort_by_key(|service| **service != own);
    let patterns = patterns_of(kind);
    let methods = services.into_iter().find_map(|service| pair(service, &patterns, Some(kind), *service == own))?;
    Some((describe(&methods, patterns, Some(kind))?, methods))
}

pub fn configured(
    pool: &DescriptorPool,
    name: &str,
    config: &IamTarget,
    kind: Option<&Kind>,
    place: &Place,
) -> Result<Found, Diagnostic> {
    let mistake = |cause: &str, remedy: &str| place.clone().says(format!("`iam.targets.{name}`: {cause}"), remedy);
    let patterns: Vec<_> =
        config.patterns.iter().map(|text| targets::pattern(text, place)).collect::<Result<_, _>>()?;
    let patterns = if patterns.is_empty() { kind.map(patterns_of).unwrap_or_default() } else { patterns };
    if patterns.is_empty() {
        return Err(mistake("the project has no such kind", "correct the name, or give the `patterns` of its names"));
    }
    let service = pool.get_service_by_name(&config.service).ok_or_else(|| {
        mistake(
            &format!("the protos have no service {}", config.service),
            "give its full name in `service`, and have one of your protos import its file",
        )
    })?;
    let unfit = || {
        let cause = format!("{} has no GetIamPolicy and SetIamPolicy for {}", service.full_name(), patterns[0]);
        mistake(&cause, "name another `service`, or correct `patterns`")
    };
    let methods = pair(&service, &patterns, kind, true).ok_or_else(unfit)?;
    let mut policy = describe(&methods, patterns.clone(), kind).ok_or_else(unfit)?;
    if config.service == IamTarget::STANDARD_SERVICE {
        // Its own options tell of no host's URLs.
        let rules = standard_rules(config.http.clone().unwrap_or_else(|| usual_http(kind)).as_str());
        let rules = rules.ok_or_else(|| mistake("`http` is not a verb and a path", "write it like `POST /v2`"))?;
        for (method, rule) in methods.iter().zip(rules) {
            let rpc = Rpc { http: vec![rule], routing: RoutingParameter::of(method), ..Rpc::default() };
            policy.protocol.methods.insert(method.full_name().to_owned(), rpc);
        }
        if kind.is_none() && config.endpoint.is_none() {
            return Err(mistake("nothing says which host has its policies", "give its `endpoint`"));
        }
    }
    policy.endpoint.host = config.endpoint.clone().or(policy.endpoint.host);
    match config.transport {
        Some(TransportConfig::Rest) => policy.protocol.transport = Transport::Rest,
        Some(TransportConfig::Grpc) => policy.protocol.transport = Transport::Grpc,
        None => {}
    }
    Ok((policy, methods))
}

fn own_get(kind: &Kind) -> Option<&MethodDescriptor> {
    kind.methods.iter().find(|method| method.full_name() == kind.definition.methods.get.name)
}

/// Not those of its other collections: these methods would reach a resource of the same id in the first.
fn patterns_of(kind: &Kind) -> Vec<NamePattern> {
    let (forms, others) = (&kind.definition.identity.forms, &kind.definition.methods.collections);
    forms.iter().map(|form| form.pattern.clone()).filter(|own| others.iter().all(|it| it.pattern != *own)).collect()
}

/// `trusts` takes methods that have no URL to show whose they are.
fn pair(
    service: &ServiceDescriptor,
    patterns: &[NamePattern],
    kind: Option<&Kind>,
    trusts: bool,
) -> Option<[MethodDescriptor; 2]> {
    let own_urls: Vec<_> = kind.and_then(own_get).into_iter().flat_map(HttpRule::of).map(|rule| globs(&rule)).collect();
    let is_its = |rule: &HttpRule| {
        let url = without_action(rule);
        own_urls.contains(&url) || patterns.iter().any(|pattern| takes(&url, pattern))
    };
    let find = |verb: &str| {
        service.methods().filter(resource::is_unary).find(|method| {
            let (rules, output) = (HttpRule::of(method), method.output());
            method.name().starts_with(verb)
                && method.name().contains("IamPolicy")
                && ["bindings", "etag"].iter().all(|field| output.get_field_by_name(field).is_some())
                && (rules.iter().any(is_its) || trusts && rules.is_empty())
        })
    };
    Some([find("Get")?, find("Set")?])
}

fn globs(rule: &HttpRule) -> Vec<Glob> {
    rule.path.parts.iter().flat_map(TemplatePart::globs).cloned().collect()
}

/// Where no colon comes before the action, it is the last word.
fn without_action(rule: &HttpRule) -> Vec<Glob> {
    let mut globs = globs(rule);
    globs.pop_if(|last| rule.path.custom_verb.is_none() && matches!(last, Glob::Word(_)));
    globs
}

/// Whether the URL is some words, and then a name of this form.
fn takes(url: &[Glob], pattern: &NamePattern) -> bool {
    let Ok(sample) = pattern.format(|_| Some("-")) else { return false };
    let sample: Vec<_> = sample.as_str().split('/').collect();
    let words = url.iter().take_while(|glob| matches!(glob, Glob::Word(_))).count();
    (0..=words).any(|start| Glob::all_match(&url[start..], &sample))
}

fn describe([get, set]: &[MethodDescriptor; 2], patterns: Vec<NamePattern>, kind: Option<&Kind>) -> Option<Definition> {
    let policy = get.output();
    let target = Resource { patterns, ..Resource::around(&policy, None) };
    // As the kind's own Get is told the name, if the request has the same fields.
    let locate = |method: &MethodDescriptor| {
        let own = kind.map(|kind| kind.definition.methods.get.request.clone());
        own.into_iter().chain([requests::infer(&target, method, Purpose::Delete)]).find_map(|mut inputs| {
            inputs.retain(|_, input| matches!(input, Input::Name | Input::Id | Input::Variable(_)));
            let fits = inputs.keys().all(|field| method.input().get_field_by_name(field).is_some());
            Some(inputs).filter(|inputs| fits && !inputs.is_empty())
        })
    };
    let (mut read, mut write) = (locate(get)?, locate(set)?);
    let version = VERSION_FIELDS.into_iter().find(|path| schema::resolve(&get.input(), path).is_some());
    read.extend(version.map(|path| (path.to_owned(), Input::Value(WITH_CONDITIONS.into()))));
    write.insert(policy_field(&set.input(), &policy)?, Input::Body);
    write.extend(set.input().get_field_by_name("update_mask").map(|field| (field.name().to_owned(), Input::Mask)));

    let method = |descriptor: &MethodDescriptor, request: Inputs| Method {
        name: descriptor.full_name().to_owned(),
        request,
        ..Method::default()
    };
    let mut definition = Definition { message: policy.full_name().to_owned(), ..Definition::default() };
    (definition.methods.get, definition.methods.update) = (method(get, read), Some(method(set, write)));
    definition.identity.forms =
        target.patterns.into_iter().map(|pattern| NameForm { pattern, parts: Vec::new() }).collect();
    definition.endpoint.host = annotations::default_host(get.parent_service());
    if let Some(kind) = kind {
        definition.endpoint = kind.definition.endpoint.clone();
        definition.protocol.transport = kind.definition.protocol.transport;
    }
    Some(definition)
}

/// The policy lies in the request, or in a message that wraps the HTTP body.
fn policy_field(request: &MessageDescriptor, policy: &MessageDescriptor) -> Option<String> {
    let wrapped = || {
        request.fields().find_map(|field| {
            Some(format!("{}.{}", field.name(), requests::body_field(field.kind().as_message()?, policy)?))
        })
    };
    requests::body_field(request, policy).or_else(wrapped)
}

fn usual_http(kind: Option<&Kind>) -> String {
    let rule = kind.and_then(own_get).and_then(|get| HttpRule::of(get).into_iter().next());
    let path = rule.map(|rule| rule.path.to_string()).unwrap_or_default();
    let segments: Vec<_> = path.split('/').collect();
    let version = segments.iter().position(|segment| naming::is_version(segment));
    format!("GET {}", version.map_or("/v1".to_owned(), |version| segments[..=version].join("/")))
}

fn standard_rules(http: &str) -> Option<[HttpRule; 2]> {
    let (verb, prefix) = http.split_once(' ').filter(|(verb, _)| ["GET", "POST"].contains(verb))?;
    let rule = |verb: &str, action: &str| {
        let path = format!("{}/{{resource=**}}:{action}", prefix.trim_end_matches('/')).parse().ok()?;
        let body = if verb == "GET" { HttpBody::None } else { HttpBody::Rest };
        Some(HttpRule { verb: verb.to_owned(), path, body, response_body: None })
    };
    Some([rule(verb, "getIamPolicy")?, rule("POST", "setIamPolicy")?])
}
