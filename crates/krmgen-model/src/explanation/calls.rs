//! The calls that a life would make, read from the definition that the runtime follows.

use krmgen_definition::{Completion, Definition, HttpBody, HttpRule, IdSource, Input, Method, Part, Rpc};
use serde::Serialize;

use super::{Reason, Record};
use crate::Kind;

/// One call.
#[derive(Debug, Serialize)]
pub struct Call {
    /// `create`, `poll`, `read`, `list`, `route`, `update`, `delete` or `undelete`.
    pub step: &'static str,
    /// What it is for, where the step has several calls.
    pub about: Option<String>,
    /// The full name.
    pub method: String,
    /// Each binding, such as `POST /v1/{parent=shelves/*}/books (body: book)`.
    pub http: Vec<String>,
    pub request: Vec<RequestField>,
    /// Where the reply has the resource, its id or an operation.
    pub reply: String,
}

/// What goes in one field of a request.
#[derive(Debug, Serialize)]
pub struct RequestField {
    /// Empty for the request itself.
    pub field: String,
    pub takes: String,
    /// None where the call is derived from another, which has the reasons.
    #[serde(flatten)]
    pub reason: Option<Reason>,
}

pub fn of(kind: &Kind) -> Vec<Call> {
    let (definition, record) = (&kind.definition, &kind.record);
    let mut calls = life(definition, record, None);
    match &definition.part {
        Some(Part::Element(element)) => {
            let about = format!("the {} whose `{}` holds it", element.document.kind, element.field);
            calls.extend(life(&element.document, &Record::default(), Some(&about)));
        }
        Some(Part::Policy(rules)) => {
            for (name, target) in &rules.targets {
                calls.extend(life(&target.policy, &Record::default(), Some(&format!("the policy of a {name}"))));
            }
        }
        None => {}
    }
    calls
}

fn life(definition: &Definition, record: &Record, owner: Option<&str>) -> Vec<Call> {
    let methods = &definition.methods;
    let mut steps: Vec<(_, &Method, Option<String>)> = Vec::new();
    steps.extend(methods.create.iter().map(|method| ("create", method, None)));
    steps.extend(definition.protocol.operation.iter().map(|rules| ("poll", &rules.poll, None)));
    steps.push(("read", &methods.get, None));
    steps.extend(methods.side_reads.iter().map(|read| ("read", &read.method, Some(read.field.clone()))));
    steps.extend(methods.list.iter().map(|method| ("list", method, None)));
    for route in &methods.routes {
        let value = route.sets.as_ref().map(|value| format!(" = {value:?}")).unwrap_or_default();
        steps.push(("route", &route.method, Some(route.fields.join(", ") + &value)));
    }
    steps.extend(methods.update.iter().map(|method| ("update", method, None)));
    steps.extend(methods.delete.iter().map(|method| ("delete", method, None)));
    let undelete = methods.soft_delete.iter().flat_map(|marker| &marker.undelete);
    steps.extend(undelete.map(|method| ("undelete", method, None)));

    let mut calls = Vec::new();
    // A part's edits of its document are no calls of their own.
    for (step, method, about) in steps.into_iter().filter(|(_, method, _)| !Part::is_edit(method)) {
        let twins = methods.collections.iter();
        let twins = twins.filter_map(|it| Some((it.methods.get(&method.name)?, Some(format!("in {}", it.pattern)))));
        for (method, place) in std::iter::once((method, None)).chain(twins) {
            let about: Vec<_> = [owner, about.as_deref(), place.as_deref()].into_iter().flatten().collect();
            let rpc = definition.protocol.methods.get(&method.name).cloned().unwrap_or_default();
            let field = |(field, input): (&String, &Input)| RequestField {
                field: field.clone(),
                takes: describe(input),
                reason: record.filling(&method.name, field, input).cloned(),
            };
            calls.push(Call {
                step,
                about: (!about.is_empty()).then(|| about.join(", ")),
                method: method.name.clone(),
                http: rpc.http.iter().map(binding).collect(),
                request: method.request.iter().map(field).collect(),
                reply: reply(definition, step, method, &rpc),
            });
        }
    }
    calls
}

fn binding(rule: &HttpRule) -> String {
    match &rule.body {
        HttpBody::None => format!("{} {}", rule.verb, rule.path),
        HttpBody::Rest => format!("{} {} (body: *)", rule.verb, rule.path),
        HttpBody::Field(field) => format!("{} {} (body: {field})", rule.verb, rule.path),
    }
}

fn reply(definition: &Definition, step: &str, method: &Method, rpc: &Rpc) -> String {
    let at = |what: &str, path: &str| if path.is_empty() { what.to_owned() } else { format!("{what} in `{path}`") };
    let side_read = definition.methods.side_reads.iter().find(|read| read.method == *method);
    let target = definition.protocol.operation.as_ref().and_then(|rules| rules.target.as_ref());
    let mut text = match (&rpc.completion, side_read, &method.items, &rpc.resource) {
        (Completion::Operation(path), ..) => match target.filter(|_| matches!(step, "create" | "poll")) {
            Some(target) => format!("{}, whose `{target}` gives the resource", at("an operation", path)),
            None => at("an operation", path),
        },
        (_, Some(read), ..) => at("the value", &read.from),
        (_, _, Some(items), _) => at("resources", items),
        (_, _, _, Some(path)) => at("the resource", path),
        _ => "nothing that is used".to_owned(),
    };
    if step == "create" && definition.identity.id == IdSource::Server {
        let holders = definition.identity.fields.iter().filter(|(_, input)| matches!(input, Input::Name | Input::Id));
        text.extend(holders.take(1).map(|(field, _)| format!("; the id is read from the resource's `{field}`")));
    }
    text
}

/// An input in words.
pub fn describe(input: &Input) -> String {
    match input {
        Input::Name => "the name".into(),
        Input::Parent => "the parent's name".into(),
        Input::Id => "the id".into(),
        Input::Variable(variable) => format!("`{{{variable}}}` of the name"),
        Input::Text(wording) => match &wording.spec {
            Some(path) => format!("a text that `spec.{path}` picks, else `{}`", wording.usual.0),
            None => format!("the text `{}`", wording.usual.0),
        },
        Input::Body => "the resource".into(),
        Input::Field(path) => format!("the resource's `{path}`"),
        Input::Added(path) => format!("what an edit adds to `{path}`"),
        Input::Removed(path) => format!("what an edit removes from `{path}`"),
        Input::Mask => "the update mask".into(),
        Input::RequestId => "a request id".into(),
        Input::Etag => "the concurrency token".into(),
        Input::ValidateOnly => "true under `plan --validate`".into(),
        Input::PageSize => "the page size".into(),
        Input::PageToken => "the page token".into(),
        Input::Operation => "the operation's name".into(),
        Input::Annotation(name) => format!("the annotation `{name}`"),
        Input::Spec(path) => format!("`spec.{path}`"),
        Input::Value(value) => format!("the constant {value}"),
        Input::Force { when: None } => "true with `force-destroy`".into(),
        Input::Force { when: Some((path, value)) } => {
            format!("true with `force-destroy`, or if `spec.{path}` is {value}")
        }
    }
}
