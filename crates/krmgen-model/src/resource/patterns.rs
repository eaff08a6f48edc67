//! The forms of a resource's name, from its annotation or from the URL of its Get.

use std::collections::HashSet;

use heck::ToSnakeCase;
use krmgen_kind::NamePattern;
use prost_reflect::MethodDescriptor;

use crate::naming;
use crate::protos::annotations::{self, ResourceAnnotation};

/// One `{field=template}` of a URL.
pub struct Binding {
    pub field: String,
    pub template: String,
    /// Whether the path ends with it, but for a custom verb.
    pub is_last: bool,
}

pub fn bindings(url: &str) -> Vec<Binding> {
    let inside = url.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let binding = |text: &str| {
        let (field, template) = text.split_once('=').unwrap_or((text, "*"));
        Binding {
            field: field.to_owned(),
            template: template.to_owned(),
            is_last: !url.contains(&format!("{text}}}/")),
        }
    };
    inside.map(binding).collect()
}

pub fn infer(annotation: &ResourceAnnotation, get: Option<&MethodDescriptor>) -> Vec<NamePattern> {
    let urls = get.map(annotations::http_paths).unwrap_or_default();
    let served: Vec<_> = urls.iter().filter_map(|url| of_url(url)).collect();
    let declared: Vec<_> = annotation.patterns.iter().filter_map(|pattern| with_distinct_variables(pattern)).collect();
    // Annotations list forms that the service does not serve, such as those of a sibling API.
    let both: Vec<_> = declared.iter().filter(|ours| served.iter().any(|url| url.same_shape(ours))).cloned().collect();
    // Where they agree on nothing the URL is right, since it is what routes a call, unless it takes any name.
    let is_exact = urls.iter().all(|url| !url.contains("**"));
    let choices = if is_exact { [both, served, declared] } else { [both, declared, served] };
    let mut patterns = choices.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
    if patterns.iter().any(|pattern| pattern.variables().next().is_some()) {
        patterns.retain(|pattern| pattern.variables().next().is_some());
    }
    let is_singleton = patterns.first().is_some_and(|first| first.id_variable().is_none());
    let mut kept: Vec<NamePattern> = Vec::new();
    for pattern in patterns {
        if pattern.id_variable().is_none() == is_singleton && !kept.iter().any(|other| other.same_shape(&pattern)) {
            kept.push(pattern);
        }
    }
    kept
}

fn with_distinct_variables(pattern: &str) -> Option<NamePattern> {
    let mut taken = HashSet::new();
    let segments = pattern.trim_matches('/').split('/').map(|segment| match segment.strip_prefix('{') {
        Some(variable) if segment.matches('{').count() == 1 => {
            let variable = variable.split(['=', '}']).next().unwrap_or_default().to_snake_case();
            format!("{{{}}}", naming::claim(&mut taken, &variable))
        }
        _ => segment.to_owned(),
    });
    segments.collect::<Vec<_>>().join("/").parse().ok()
}

/// The pattern of a template such as `shelves/*/books/*`, with each variable named after its collection.
pub fn of_template(template: &str) -> Option<NamePattern> {
    let mut collection = None;
    let mut segments = Vec::new();
    for segment in template.split('/') {
        if segment.starts_with('*') {
            segments.push(format!("{{{}}}", naming::singular(collection.take()?).to_snake_case()));
        } else {
            collection = Some(segment);
            segments.push(segment.to_owned());
        }
    }
    with_distinct_variables(&segments.join("/"))
}

fn of_url(url: &str) -> Option<NamePattern> {
    let path = url.split(':').next()?;
    match bindings(path).as_slice() {
        [] => None,
        [only] if only.template.contains('/') => of_template(&only.template),
        several if several.iter().any(|binding| binding.template != "*") => None,
        // The name comes in pieces, as in `/v1/shelves/{shelf_id}/books/{book_id}`.
        _ => {
            let segments = path.split('/').skip_while(|segment| !naming::is_version(segment)).skip(1);
            of_template(&segments.map(|s| if s.starts_with('{') { "*" } else { s }).collect::<Vec<_>>().join("/"))
        }
    }
}
