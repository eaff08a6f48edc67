//! The forms of a resource's name, from its annotation or from the URL of its Get.

use std::collections::HashSet;

use heck::ToSnakeCase;
use krmgen_definition::{Glob, HttpRule, Template, TemplatePart};
use krmgen_kind::NamePattern;
use prost_reflect::MethodDescriptor;

use crate::naming;
use crate::protos::annotations::ResourceAnnotation;

/// The URL templates of a method, the main one first.
pub fn urls(method: &MethodDescriptor) -> Vec<Template> {
    HttpRule::of(method).into_iter().map(|rule| rule.path).collect()
}

/// The patterns, and where they come from.
pub fn infer(annotation: &ResourceAnnotation, get: Option<&MethodDescriptor>) -> (Vec<NamePattern>, &'static str) {
    let urls = get.map(urls).unwrap_or_default();
    let served: Vec<_> = urls.iter().filter_map(of_url).collect();
    let declared: Vec<_> = annotation.patterns.iter().filter_map(|pattern| with_distinct_variables(pattern)).collect();
    // Annotations list forms that the service does not serve, such as those of a sibling API.
    let both: Vec<_> = declared.iter().filter(|ours| served.iter().any(|url| url.same_shape(ours))).cloned().collect();
    // Where they agree on nothing the URL is right, since it is what routes a call, unless it takes any name.
    let is_exact = urls.iter().flat_map(|url| &url.parts).all(|part| !part.globs().contains(&Glob::Many));
    let both = (both, "`google.api.resource` and Get's URL agree on it");
    let served = (served, "Get's URL has it, and no `google.api.resource` agrees");
    let declared = (declared, "`google.api.resource` declares it, and no URL of Get says more");
    let choices = if is_exact { [both, served, declared] } else { [both, declared, served] };
    let (mut patterns, because) = choices.into_iter().find(|(found, _)| !found.is_empty()).unwrap_or_default();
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
    (kept, because)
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
pub fn of_globs<'a>(globs: impl IntoIterator<Item = &'a Glob>) -> Option<NamePattern> {
    let mut collection = None;
    let mut segments = Vec::new();
    for glob in globs {
        if let Glob::Word(word) = glob {
            collection = Some(word);
            segments.push(word.clone());
        } else {
            segments.push(format!("{{{}}}", naming::singular(collection.take()?).to_snake_case()));
        }
    }
    with_distinct_variables(&segments.join("/"))
}

fn of_url(url: &Template) -> Option<NamePattern> {
    match url.variables().map(|(_, globs)| globs).collect::<Vec<_>>().as_slice() {
        [] => None,
        [only] if only.len() > 1 => of_globs(*only),
        several if several.iter().any(|globs| **globs != [Glob::One]) => None,
        // What is read by a verb, as in `/shelves/{shelf}/getLabel`, has no name in the URL.
        _ if url.parts.last().is_some_and(is_verb) => None,
        // The name comes in pieces, as in `/v1/shelves/{shelf_id}/books/{book_id}`.
        _ => {
            let globs = url.parts.iter().flat_map(TemplatePart::globs);
            of_globs(globs.skip_while(|glob| !naming::is_version(glob.as_str())).skip(1))
        }
    }
}

fn is_verb(part: &TemplatePart) -> bool {
    let TemplatePart::Fixed(Glob::Word(word)) = part else { return false };
    word.strip_prefix("get").is_some_and(|noun| noun.starts_with(char::is_uppercase))
}
