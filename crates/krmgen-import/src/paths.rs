//! A method's path as a `google.api.http` template.

use krmgen_definition::{Glob, Template, TemplatePart};
use krmgen_model::naming::is_version;

use crate::document::Method;
use crate::{Document, names};

/// The template, with each variable under the name of its parameter. The error says what the path does wrong.
pub fn template(document: &Document, method: &Method) -> Result<Template, String> {
    let unfit = || format!("has a path that no HTTP binding can hold, {}", method.path);
    let (path, custom_verb) = match method.path.rsplit_once(':') {
        Some((path, verb)) if !verb.contains(['/', '}']) => (path, Some(verb.to_owned())),
        _ => (method.path.as_str(), None),
    };
    let base = document.base_segments().filter(|_| !path.starts_with('/'));
    let part = |segment: &str| {
        let Some(variable) = segment.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
            return is_word(segment).then(|| TemplatePart::Fixed(Glob::Word(segment.to_owned())));
        };
        let name = variable.trim_start_matches('+');
        let parameter = method.parameters.get(name).filter(|found| found.is_in_path() && !found.repeated)?;
        let globs =
            if name == variable { vec![Glob::One] } else { globs(parameter.pattern.as_deref().unwrap_or(".*")) };
        Some(TemplatePart::Variable { field: name.to_owned(), globs })
    };
    let own = path.split('/').filter(|segment| !segment.is_empty());
    let template = Template { parts: base.chain(own).map(part).collect::<Option<_>>().ok_or_else(unfit)?, custom_verb };
    let in_path = method.parameters.values().filter(|parameter| parameter.is_in_path()).count();
    let fits = !template.parts.is_empty() && template.custom_verb.as_deref().is_none_or(is_word);
    if fits && template.variables().count() == in_path { Ok(template) } else { Err(unfit()) }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~$@".contains(c))
}

/// The segments that a pattern such as `^shelves/[^/]+/books/.*$` takes. They may take more than it does, never less.
fn globs(pattern: &str) -> Vec<Glob> {
    let pattern = pattern.trim_start_matches('^').trim_end_matches('$').replace("[^/]", "[_]");
    let is_balanced = |segment: &str| {
        [('(', ')'), ('[', ']')]
            .iter()
            .all(|(open, close)| segment.matches(*open).count() == segment.matches(*close).count())
    };
    let glob = |segment: &str| match segment {
        _ if segment.is_empty() || !is_balanced(segment) || segment.contains('|') && !segment.starts_with('(') => None,
        _ if segment.contains(['.', '^', '\\']) => Some(Glob::Many),
        _ if is_word(segment) => Some(Glob::Word(segment.to_owned())),
        _ => Some(Glob::One),
    };
    pattern.split('/').map(glob).collect::<Option<_>>().unwrap_or_else(|| vec![Glob::Many])
}

/// For a path that takes a name in pieces, the form of that name, such as `shelves/{shelf}/books/{book}`.
pub fn name_pattern(document: &Document, template: &Template) -> Option<String> {
    let segment = |part: &TemplatePart| match part {
        TemplatePart::Fixed(word) => Some(word.as_str().to_owned()),
        TemplatePart::Variable { field, globs } => {
            (*globs == [Glob::One]).then(|| format!("{{{}}}", names::lower(field)))
        }
    };
    let segments: Vec<_> = template.parts.iter().map(segment).collect::<Option<_>>()?;
    let version = segments.iter().position(|segment| is_version(segment) || *segment == document.version);
    let name = segments.get(version.map_or(document.base_segments().count(), |at| at + 1)..)?;
    let is_name = template.custom_verb.is_none() && name.len() > 1 && template.variables().next().is_some();
    is_name.then(|| name.join("/"))
}
