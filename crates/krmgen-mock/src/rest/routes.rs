//! Which methods a URL may be meant for.

use krmgen_definition::{Definition, Endpoint, Glob, HttpBody, HttpRule, Template, TemplatePart};
use percent_encoding::percent_decode_str;
use prost_reflect::MessageDescriptor;

use crate::catalog::{Catalog, GET_OPERATION};
use crate::wildcard;

/// One binding of one method.
pub struct Route {
    pub method: String,
    pub input: MessageDescriptor,
    pub rule: HttpRule,
    /// The JSON name of the reply's field that the rule makes the body.
    pub response_field: Option<String>,
    /// Whether its body is a merge patch.
    pub merges: bool,
    /// Where its service is, with `*` for a region. None for a method that the mock does not serve.
    hosts: Option<Vec<String>>,
}

/// A route that takes a path, and the value of each of its variables.
pub struct Match<'a> {
    pub route: &'a Route,
    pub variables: Vec<(&'a str, String)>,
}

pub struct Routes(Vec<Route>);

impl Routes {
    pub fn new(catalog: &Catalog) -> Self {
        let mut routes = Vec::new();
        let methods = catalog
            .pools
            .iter()
            .flat_map(prost_reflect::DescriptorPool::services)
            .flat_map(|s| s.methods().collect::<Vec<_>>());
        for method in methods.filter(|method| method.full_name() != GET_OPERATION) {
            let endpoints = catalog.kinds_of(method.full_name()).map(|kind| &kind.definition.endpoint);
            let policies = catalog.policy_handlers(method.full_name()).iter().map(|handler| &handler.policy);
            let endpoints = endpoints.chain(policies.clone().map(|policy| &policy.endpoint));
            let hosts = catalog.serves(method.full_name()).then(|| endpoints.flat_map(hosts).collect::<Vec<_>>());
            // A service's config, and not the proto, has the URLs of the standard policy methods.
            let mut rules: Vec<_> = policies
                .filter_map(|it| it.protocol.methods.get(method.full_name()))
                .flat_map(|rpc| rpc.http.clone())
                .collect();
            rules.dedup();
            rules.extend(rules.is_empty().then(|| HttpRule::of(&method)).into_iter().flatten());
            let merges = catalog.handlers(method.full_name()).iter().any(|handler| handler.merges());
            routes.extend(rules.into_iter().map(|rule| {
                let field = rule.response_body.as_ref().and_then(|name| method.output().get_field_by_name(name));
                let response_field = field.map(|field| field.json_name().to_owned());
                let (method, input) = (method.full_name().to_owned(), method.input());
                Route { method, input, rule, response_field, merges, hosts: hosts.clone() }
            }));
        }
        for (kind, input) in catalog.kinds().iter().filter_map(|kind| Some((kind, catalog.input(GET_OPERATION)?))) {
            let own = catalog.descriptor(&kind.definition.methods.get.name).map(|get| HttpRule::of(&get));
            for rule in operation_rules(&kind.definition, &own.unwrap_or_default()) {
                let (method, hosts) = (GET_OPERATION.to_owned(), Some(hosts(&kind.definition.endpoint)));
                routes.push(Route { method, input: input.clone(), rule, response_field: None, merges: false, hosts });
            }
        }
        Self(routes)
    }

    /// Of the routes that take a request: those of its host if any are, with a custom verb if any have, and served if
    /// any are.
    pub fn matching(&self, verb: &str, path: &str, host: Option<&str>) -> Vec<Match<'_>> {
        let path = path.strip_prefix('/').unwrap_or(path);
        let routes = self.0.iter().filter(|route| route.rule.verb == verb);
        let whole: Vec<_> = path.split('/').collect();
        let mut matches: Vec<_> = routes.filter_map(|route| route.take(path, &whole)).collect();
        let rank = |Match { route, .. }: &Match<'_>| {
            let is_host = |own: &String| host.is_some_and(|host| wildcard::matches(own, without_port(host)));
            let hosts = route.hosts.as_ref();
            (
                route.rule.path.custom_verb.is_some(),
                hosts.is_some_and(|hosts| hosts.iter().any(is_host)),
                hosts.is_some(),
            )
        };
        let best = matches.iter().map(rank).max();
        matches.retain(|found| Some(rank(found)) == best);
        matches
    }
}

impl Route {
    /// How many segments of its template are words.
    pub fn words(&self) -> usize {
        self.rule.path.parts.iter().flat_map(TemplatePart::globs).filter(|glob| matches!(glob, Glob::Word(_))).count()
    }

    fn take(&self, path: &str, whole: &[&str]) -> Option<Match<'_>> {
        let template = &self.rule.path;
        let captured = match &template.custom_verb {
            Some(verb) => template.capture(&path.strip_suffix(verb)?.strip_suffix(':')?.split('/').collect::<Vec<_>>()),
            None => template.capture(whole),
        };
        // The usual rule for operations takes any name, and must not answer for a URL that no method has.
        let takes_any = self.method == GET_OPERATION && template.variables().all(|(_, globs)| globs == [Glob::Many]);
        let captured = captured.filter(|_| !takes_any || whole.contains(&"operations"))?;
        let decoded = captured.into_iter().zip(template.variables()).map(|((field, value), (_, globs))| {
            Some((field, if globs == [Glob::One] { decode(&value)? } else { decode_all_but_slashes(&value)? }))
        });
        Some(Match { route: self, variables: decoded.collect::<Option<_>>()? })
    }
}

fn decode(text: &str) -> Option<String> {
    percent_decode_str(text).decode_utf8().ok().map(Into::into)
}

/// In a variable of several segments, an escaped slash stays escaped.
fn decode_all_but_slashes(text: &str) -> Option<String> {
    decode(&text.replace("%2F", "%252F").replace("%2f", "%252f"))
}

/// A service's config, and not its proto, has the rule for `google.longrunning`. Unless the project states it, it is
/// the name under the API's own version.
fn operation_rules(definition: &Definition, own: &[HttpRule]) -> Vec<HttpRule> {
    let is_version = |part: &TemplatePart| {
        let TemplatePart::Fixed(Glob::Word(word)) = part else { return false };
        word.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let under_version = own.first().map(|rule| {
        let parts = &rule.path.parts;
        let length = parts.iter().position(is_version).map_or(0, |index| index + 1);
        let name = TemplatePart::Variable { field: "name".to_owned(), globs: vec![Glob::Many] };
        let path = Template { parts: parts[..length].iter().cloned().chain([name]).collect(), custom_verb: None };
        HttpRule { verb: "GET".to_owned(), path, body: HttpBody::None, response_body: None }
    });
    let stated = definition.protocol.methods.get(GET_OPERATION).into_iter().flat_map(|rpc| rpc.http.clone());
    stated.chain(under_version).collect()
}

fn hosts(endpoint: &Endpoint) -> Vec<String> {
    let with_wildcards = |host: &String| {
        let pieces = without_port(host).split(['{', '}']).enumerate();
        pieces.map(|(index, piece)| if index % 2 == 0 { piece } else { "*" }).collect()
    };
    endpoint.host.iter().chain(&endpoint.regional).map(with_wildcards).collect()
}

fn without_port(host: &str) -> &str {
    host.rsplit_once(':').map_or(host, |(name, _)| name)
}
