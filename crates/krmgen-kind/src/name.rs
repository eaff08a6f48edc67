//! Resource names. Every name that reaches a service is built here, so no value can add or escape a segment.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A pattern or a name that is not acceptable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    #[error("the name pattern {pattern:?} is not supported: each segment must be a word or one {{variable}}")]
    Pattern { pattern: String },
    #[error("{name:?} does not have the form {pattern}")]
    Mismatch { name: String, pattern: String },
    #[error("no value for {{{variable}}} in {pattern}")]
    Missing { variable: String, pattern: String },
    #[error(
        "{value:?} cannot be the {variable} of a resource name: it must not be empty or `.`, nor hold `..`, \
         white space, a control character or any of / \\ @ # ? * %"
    )]
    Segment { variable: String, value: String },
}

/// One part of a [`NamePattern`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    Literal(String),
    Variable(String),
}

/// The form of a name, such as `shelves/{shelf}/books/{book}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct NamePattern {
    segments: Vec<Segment>,
}

impl NamePattern {
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().filter_map(|segment| match segment {
            Segment::Variable(name) => Some(name.as_str()),
            Segment::Literal(_) => None,
        })
    }

    /// The variable that ends the pattern. A singleton has none.
    pub fn id_variable(&self) -> Option<&str> {
        match self.segments.last()? {
            Segment::Variable(name) => Some(name),
            Segment::Literal(_) => None,
        }
    }

    /// The pattern less its collection and id, or less the last word of a singleton. None at the top.
    pub fn parent(&self) -> Option<Self> {
        let own = if self.id_variable().is_some() { 2 } else { 1 };
        self.segments.len().checked_sub(own).filter(|length| *length > 0).map(|length| self.prefix(length))
    }

    /// The first `length` segments.
    pub fn prefix(&self, length: usize) -> Self {
        Self { segments: self.segments.iter().take(length).cloned().collect() }
    }

    /// Whether both take the same names, whatever they call their variables.
    pub fn same_shape(&self, other: &Self) -> bool {
        self.segments.len() == other.segments.len()
            && self.segments.iter().zip(&other.segments).all(|pair| match pair {
                (Segment::Variable(_), Segment::Variable(_)) => true,
                (ours, theirs) => ours == theirs,
            })
    }

    /// Builds the name from a value for each variable.
    pub fn format<'a>(&self, value_of: impl Fn(&str) -> Option<&'a str>) -> Result<ResourceName, NameError> {
        let missing = |variable: &str| NameError::Missing { variable: variable.to_owned(), pattern: self.to_string() };
        let parts = self.segments.iter().map(|segment| match segment {
            Segment::Literal(word) => Ok(word.as_str()),
            Segment::Variable(variable) => checked(variable, value_of(variable).ok_or_else(|| missing(variable))?),
        });
        Ok(ResourceName { text: parts.collect::<Result<Vec<_>, _>>()?.join("/"), pattern: self.clone() })
    }

    /// Reads a name of this form. A leading `//host/`, or `https://host/…/v1/`, is dropped.
    pub fn parse(&self, name: &str) -> Result<ResourceName, NameError> {
        let mismatch = || NameError::Mismatch { name: name.to_owned(), pattern: self.to_string() };
        let relative = ResourceName::relative(name);
        if relative.split('/').count() != self.segments.len() {
            return Err(mismatch());
        }
        let pairs = || self.segments.iter().zip(relative.split('/'));
        if pairs().any(|(segment, part)| matches!(segment, Segment::Literal(word) if word != part)) {
            return Err(mismatch());
        }
        for (segment, part) in pairs() {
            if let Segment::Variable(variable) = segment {
                checked(variable, part)?;
            }
        }
        Ok(ResourceName { text: relative.to_owned(), pattern: self.clone() })
    }
}

fn checked<'a>(variable: &str, value: &'a str) -> Result<&'a str, NameError> {
    let forbidden = |c: char| c.is_whitespace() || c.is_control() || "/\\@#?*%".contains(c);
    if value.is_empty() || value == "." || value.contains("..") || value.contains(forbidden) {
        return Err(NameError::Segment { variable: variable.to_owned(), value: value.to_owned() });
    }
    Ok(value)
}

impl FromStr for NamePattern {
    type Err = NameError;

    fn from_str(pattern: &str) -> Result<Self, NameError> {
        let is_word = |text: &str| {
            !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'))
        };
        let segment = |part: &str| match part.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
            // `{path=**}` allows slashes; we manage the names that have none.
            Some(variable) => variable.split('=').next().filter(|v| is_word(v)).map(|v| Segment::Variable(v.into())),
            None => is_word(part).then(|| Segment::Literal(part.to_owned())),
        };
        let segments = pattern.split('/').map(segment).collect::<Option<_>>();
        segments.map(|segments| Self { segments }).ok_or_else(|| NameError::Pattern { pattern: pattern.to_owned() })
    }
}

impl TryFrom<String> for NamePattern {
    type Error = NameError;

    fn try_from(pattern: String) -> Result<Self, NameError> {
        pattern.parse()
    }
}

impl From<NamePattern> for String {
    fn from(pattern: NamePattern) -> Self {
        pattern.to_string()
    }
}

impl fmt::Display for NamePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, segment) in self.segments.iter().enumerate() {
            let slash = if index == 0 { "" } else { "/" };
            match segment {
                Segment::Literal(word) => write!(f, "{slash}{word}")?,
                Segment::Variable(name) => write!(f, "{slash}{{{name}}}")?,
            }
        }
        Ok(())
    }
}

/// A relative resource name that is known to fit its pattern.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResourceName {
    text: String,
    pattern: NamePattern,
}

impl ResourceName {
    /// `name` less a leading `//host/`, or less a URL's host and all up to its version.
    pub fn relative(name: &str) -> &str {
        let is_version = |part: &str| {
            let numbered = part.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            numbered || part == "alpha" || part == "beta"
        };
        if let Some((_, path)) = name.strip_prefix("//").and_then(|rest| rest.split_once('/')) {
            return path;
        }
        let mut rest = name.strip_prefix("https://").unwrap_or_default();
        while let Some((part, after)) = rest.split_once('/') {
            if is_version(part) {
                return after;
            }
            rest = after;
        }
        name
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn pattern(&self) -> &NamePattern {
        &self.pattern
    }

    /// Each variable with its value, outermost first.
    pub fn values(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pattern.segments.iter().zip(self.text.split('/')).filter_map(|(segment, part)| match segment {
            Segment::Variable(variable) => Some((variable.as_str(), part)),
            Segment::Literal(_) => None,
        })
    }

    /// The value of one variable, such as `project`.
    pub fn get(&self, variable: &str) -> Option<&str> {
        self.values().find_map(|(name, value)| (name == variable).then_some(value))
    }

    /// The last segment.
    pub fn id(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    /// The name that this one lies under. None at the top.
    pub fn parent(&self) -> Option<Self> {
        let pattern = self.pattern.parent()?;
        let text = self.text.split('/').take(pattern.segments.len()).collect::<Vec<_>>().join("/");
        Some(Self { text, pattern })
    }
}

impl fmt::Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn books() -> NamePattern {
        "shelves/{shelf}/books/{book}".parse().unwrap()
    }

    #[test]
    fn a_name_parses_formats_and_has_a_parent() {
        let name = books().parse("shelves/sf/books/dune").unwrap();
        assert_eq!((name.get("shelf"), name.id()), (Some("sf"), "dune"));
        assert_eq!(books().format(|variable| name.get(variable)).unwrap(), name);
        let shelf = name.parent().unwrap();
        assert_eq!((shelf.as_str(), shelf.parent()), ("shelves/sf", None));
    }

    #[test]
    fn a_singleton_lies_directly_under_its_parent() {
        let pattern: NamePattern = "shelves/{shelf}/policy".parse().unwrap();
        assert_eq!(pattern.id_variable(), None);
        assert_eq!(pattern.parse("shelves/sf/policy").unwrap().parent().unwrap().as_str(), "shelves/sf");
    }

    #[test]
    fn full_names_and_urls_become_relative() {
        for full in
            ["//library.example.com/shelves/sf/books/dune", "https://example.com/library/v1/shelves/sf/books/dune"]
        {
            assert_eq!(books().parse(full).unwrap().as_str(), "shelves/sf/books/dune");
        }
    }

    #[test]
    fn a_value_cannot_escape_its_segment() {
        for value in ["", ".", "..", "a/b", "a@evil", "a#b", "a\nb", "a?b", "a%2Fb", "*"] {
            assert!(matches!(books().format(|_| Some(value)), Err(NameError::Segment { .. })), "{value:?}");
        }
        assert!(matches!(books().parse("shelves/../books/dune"), Err(NameError::Segment { .. })));
        assert!(matches!(books().parse("shelves/sf/films/dune"), Err(NameError::Mismatch { .. })));
    }
}
