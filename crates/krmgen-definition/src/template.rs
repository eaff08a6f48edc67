//! URL templates, as `google.api.http` and `google.api.routing` write them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Text that is no URL template.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a URL template such as /v1/{{name=shelves/*}}")]
pub struct TemplateError(String);

/// Such as `/v1/{name=shelves/*/books/*}:move`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Template {
    pub parts: Vec<TemplatePart>,
    /// What follows the colon.
    pub custom_verb: Option<String>,
}

/// One or more segments of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplatePart {
    Fixed(Glob),
    /// The segments that are the value of a field of the request, given by its dotted path.
    Variable {
        field: String,
        globs: Vec<Glob>,
    },
}

/// What a segment may be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Glob {
    Word(String),
    /// `*`.
    One,
    /// `**`: any number of segments.
    Many,
}

impl Glob {
    fn parse(text: &str) -> Option<Self> {
        match text {
            "*" => Some(Self::One),
            "**" => Some(Self::Many),
            _ => (!text.is_empty() && !text.contains(['{', '}', '*', '=', '?', '#'])).then(|| Self::Word(text.into())),
        }
    }

    /// Whether `globs` take exactly these segments.
    pub fn all_match(globs: &[Self], segments: &[&str]) -> bool {
        match (globs, segments) {
            ([], rest) => rest.is_empty(),
            ([Self::Many, globs @ ..], _) => (0..=segments.len()).any(|end| Self::all_match(globs, &segments[end..])),
            ([Self::One, globs @ ..], [first, rest @ ..]) => !first.is_empty() && Self::all_match(globs, rest),
            ([Self::Word(word), globs @ ..], [first, rest @ ..]) => word == first && Self::all_match(globs, rest),
            (_, []) => false,
        }
    }

    /// Such as `shelves/*`.
    pub fn join(globs: &[Self]) -> String {
        globs.iter().map(Self::as_str).collect::<Vec<_>>().join("/")
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Word(word) => word,
            Self::One => "*",
            Self::Many => "**",
        }
    }
}

impl TemplatePart {
    pub fn globs(&self) -> &[Glob] {
        match self {
            Self::Fixed(glob) => std::slice::from_ref(glob),
            Self::Variable { globs, .. } => globs,
        }
    }
}

impl Template {
    /// Each variable's field, and the segments that it takes.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &[Glob])> {
        self.parts.iter().filter_map(|part| match part {
            TemplatePart::Variable { field, globs } => Some((field.as_str(), globs.as_slice())),
            TemplatePart::Fixed(_) => None,
        })
    }

    /// Each variable's field with its value, if the template takes these segments. The custom verb is not among them.
    pub fn capture<'a>(&'a self, segments: &[&str]) -> Option<Vec<(&'a str, String)>> {
        fn from<'a>(parts: &'a [TemplatePart], segments: &[&str]) -> Option<Vec<(&'a str, String)>> {
            let Some((part, later)) = parts.split_first() else { return segments.is_empty().then(Vec::new) };
            let mut ends = (0..=segments.len()).rev().filter(|end| Glob::all_match(part.globs(), &segments[..*end]));
            let (end, mut values) = ends.find_map(|end| Some((end, from(later, &segments[end..])?)))?;
            if let TemplatePart::Variable { field, .. } = part {
                values.insert(0, (field, segments[..end].join("/")));
            }
            Some(values)
        }
        from(&self.parts, segments)
    }
}

impl FromStr for Template {
    type Err = TemplateError;

    /// The leading `/` is optional, since a routing rule has none.
    fn from_str(text: &str) -> Result<Self, TemplateError> {
        let (path, custom_verb) = match text.rsplit_once(':') {
            Some((path, verb)) if !verb.contains(['/', '}']) => (path, Some(verb.to_owned())),
            _ => (text, None),
        };
        let (mut rest, mut parts) = (path.trim_matches('/'), Vec::new());
        while !rest.is_empty() {
            let (part, after) = first_part(rest).ok_or_else(|| TemplateError(text.to_owned()))?;
            parts.push(part);
            rest = after;
        }
        Ok(Self { parts, custom_verb })
    }
}

/// The part that `path` starts with, and what follows its slash.
fn first_part(path: &str) -> Option<(TemplatePart, &str)> {
    let Some(inside) = path.strip_prefix('{') else {
        let (segment, rest) = path.split_once('/').unwrap_or((path, ""));
        return Some((TemplatePart::Fixed(Glob::parse(segment)?), rest));
    };
    let (variable, rest) = inside.split_once('}')?;
    let (field, globs) = variable.split_once('=').unwrap_or((variable, "*"));
    let globs = globs.split('/').map(Glob::parse).collect::<Option<_>>()?;
    let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
    (!field.is_empty()).then(|| (TemplatePart::Variable { field: field.to_owned(), globs }, rest))
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in &self.parts {
            match part {
                TemplatePart::Fixed(glob) => write!(f, "/{}", glob.as_str())?,
                TemplatePart::Variable { field, globs } if *globs == [Glob::One] => write!(f, "/{{{field}}}")?,
                TemplatePart::Variable { field, globs } => write!(f, "/{{{field}={}}}", Glob::join(globs))?,
            }
        }
        self.custom_verb.iter().try_for_each(|verb| write!(f, ":{verb}"))
    }
}

impl TryFrom<String> for Template {
    type Error = TemplateError;

    fn try_from(text: String) -> Result<Self, TemplateError> {
        text.parse()
    }
}

impl From<Template> for String {
    fn from(template: Template) -> Self {
        template.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capture(template: &str, path: &str) -> Option<String> {
        let template: Template = template.parse().unwrap();
        let values = template.capture(&path.split('/').collect::<Vec<_>>())?;
        Some(values.iter().map(|(field, value)| format!("{field}={value}")).collect::<Vec<_>>().join("&"))
    }

    #[test]
    fn a_template_prints_as_it_was_written() {
        for text in ["/v1/{book.name=shelves/*/books/*}:move", "/a/v1/shelves/{shelf}/books", "/v1/{name=**}/x"] {
            assert_eq!(text.parse::<Template>().unwrap().to_string(), text);
        }
        for text in ["/v1/{name", "/v1/{a}~{b}", "/v1//x", "/v1/{}", "/v1/{a=b*}", "/v1/x?y"] {
            assert!(text.parse::<Template>().is_err(), "{text}");
        }
    }

    #[test]
    fn variables_take_their_segments() {
        assert_eq!(
            capture("/v1/{parent=shelves/*}/books/{id}", "v1/shelves/a/books/b").unwrap(),
            "parent=shelves/a&id=b"
        );
        assert_eq!(capture("{place=shelves/*}/**", "shelves/a").unwrap(), "place=shelves/a");
        assert_eq!(capture("/{name=jobs/**}/log", "jobs/a/log/b/log").unwrap(), "name=jobs/a/log/b");
        assert_eq!(capture("/v1/{name=shelves/*}", "v1/shelves/a/books"), None);
        assert_eq!(capture("/v1/{name=shelves/*}", "v1/shelves/"), None);
    }
}
