//! Turns methods into RPCs, each with a request message and its HTTP bindings.

use krmgen_definition::{Template, TemplatePart};

use crate::document::{Method, Schema};
use crate::methods::Located;
use crate::names::{self, Scope};
use crate::proto::{Rpc, Service};
use crate::schemas::Messages;
use crate::services::{Call, Group};
use crate::{Document, paths};

/// Fails with what the method does that an RPC cannot.
pub fn check(document: &Document, Located { method, .. }: &Located<'_>) -> Result<(), String> {
    let bodies = || method.request.iter().chain(&method.response).filter_map(|body| body.reference.as_ref());
    let is_object = |body: &Schema| {
        let named = body.reference.as_ref().and_then(|name| document.schemas.get(name));
        matches!(named.unwrap_or(body).kind.as_str(), "object" | "any")
    };
    let is_structured = |parameter: &Schema| parameter.reference.is_some() || is_object(parameter);
    let what = if method.supports_media_upload {
        "uploads media".to_owned()
    } else if method.supports_media_download && method.response.is_none() {
        "downloads media".to_owned()
    } else if let Some(missing) = bodies().find(|name| !document.schemas.contains_key(*name)) {
        format!("names a schema that the document lacks, {missing}")
    } else if bodies().any(|name| name.ends_with("HttpBody")) {
        "has a raw body, not JSON".to_owned()
    } else if !method.request.iter().chain(&method.response).all(is_object) {
        "has a body that is not a JSON object".to_owned()
    } else if !["GET", "POST", "PUT", "PATCH", "DELETE"].contains(&method.verb.as_str()) {
        format!("has the HTTP verb {}", method.verb)
    } else if let Some((name, _)) = method.parameters.iter().find(|(_, parameter)| is_structured(parameter)) {
        format!("takes an object in its parameter {name}")
    } else {
        return paths::template(document, method).map(drop);
    };
    Err(what)
}

/// Each method of `group` must have passed [`check`].
pub fn service(document: &Document, group: &Group<'_>, messages: &mut Messages<'_>) -> Service {
    let (leaf, parents) =
        group.resource.split_last().map_or((document.name.as_str(), &[][..]), |(leaf, rest)| (leaf, rest));
    let (leaf, parents) = (names::upper(leaf), parents.iter().map(|parent| names::upper(parent)).collect::<String>());
    Service {
        name: messages.scope.claim_or_qualify(&format!("{leaf}Service"), &parents),
        host: document.host().to_owned(),
        rpcs: group.calls.iter().map(|call| rpc(document, &leaf, call, messages)).collect(),
    }
}

fn rpc(document: &Document, leaf: &str, call: &Call<'_>, messages: &mut Messages<'_>) -> Rpc {
    let (id, method) = (call.first.id(), call.first.method);
    let (schema, body) = request_schema(document, method);
    let input = messages.scope.claim_or_qualify(&format!("{}Request", call.name), leaf);
    let mut request = messages.message(&input, &id, &schema);
    if !method.parameters.contains_key("pageSize") {
        // This is the name by which a kind's List is paged.
        request.rename("max_results", "page_size");
    }

    let mut templates: Vec<Template> = Vec::new();
    for twin in std::iter::once(&call.first).chain(&call.twins) {
        templates.extend(paths::template(document, twin.method).ok().filter(|found| !templates.contains(found)));
    }
    let read = method.response.as_ref().and_then(|response| response.reference.as_ref());
    if let Some(resource) = read.filter(|_| call.first.name == "get") {
        messages
            .add_patterns(resource, templates.iter().filter_map(|template| paths::name_pattern(document, template)));
    }
    for part in templates.iter_mut().flat_map(|template| &mut template.parts) {
        if let TemplatePart::Variable { field, .. } = part {
            *field = request.field_name(field);
        }
    }
    let body = body.map(|body| match body {
        Body::Rest => "*".to_owned(),
        Body::Member(name) => request.field_name(&name),
    });
    messages.add(request);
    Rpc {
        name: call.name.clone(),
        description: method.description.clone(),
        input,
        output: messages.reply_type(method.response.as_ref()),
        verb: method.verb.to_lowercase(),
        paths: templates,
        body,
    }
}

/// Where a request has the HTTP body.
enum Body {
    /// In all the members that the path does not take.
    Rest,
    Member(String),
}

/// An object that has a member for each parameter, and the body.
fn request_schema(document: &Document, method: &Method) -> (Schema, Option<Body>) {
    let mut request = Schema { kind: "object".to_owned(), ..Schema::default() };
    for (name, parameter) in &method.parameters {
        // In a query, `page.size` is the field `size` of the message `page`.
        let (parents, own) = name.rsplit_once('.').filter(|_| can_nest(method, name)).unwrap_or(("", name));
        let holder = parents.split_terminator('.').fold(&mut request, |holder, parent| {
            let blank = || Schema { kind: "object".to_owned(), ..Schema::default() };
            holder.properties.entry(parent.to_owned()).or_insert_with(blank)
        });
        holder.properties.insert(own.to_owned(), parameter.clone());
    }
    let Some(body) = &method.request else { return (request, None) };

    // Such a schema is what is left of a request message once the path has taken its fields.
    let name = body.reference.as_deref().unwrap_or("body");
    let wrapper = document.schemas.get(name).filter(|schema| name.ends_with("Request") && schema.is_record());
    let fits_beside = |wrapper: &&Schema| {
        method
            .parameters
            .iter()
            .all(|(name, parameter)| parameter.is_in_path() && !wrapper.properties.contains_key(name))
    };
    if let Some(wrapper) = wrapper.filter(fits_beside) {
        request.properties.extend(wrapper.properties.clone());
        return (request, Some(Body::Rest));
    }
    let mut taken = Scope::default();
    request.properties.keys().for_each(|name| _ = taken.take(name));
    let usual = names::default_json_name(&names::lower(name));
    let member = if taken.take(&usual) { usual } else { taken.claim(&format!("{usual}Resource")) };
    request.properties.insert(member.clone(), body.clone());
    (request, Some(Body::Member(member)))
}

/// Whether a dotted parameter is in the query, and no other parameter has the name of a message on its way.
fn can_nest(method: &Method, name: &str) -> bool {
    const DEEPEST: usize = 16;
    let parents: Vec<_> = name.match_indices('.').map(|(end, _)| &name[..end]).collect();
    method.parameters.get(name).is_some_and(|parameter| !parameter.is_in_path())
        && parents.len() < DEEPEST
        && !name.split('.').any(str::is_empty)
        && !parents.iter().any(|parent| method.parameters.contains_key(*parent))
}
