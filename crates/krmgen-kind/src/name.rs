//! Resource names. Every name that reaches a service is built here, so no value can add or escape a segment.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A pattern or a name that is not acceptable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "a variant's fields are the blanks of its message")]
pub enum NameError {
    /// A pattern has a segment that is neither a word nor one variable.
    #[error("the name pattern {pattern:?} is not supported: each segment must be a word or one {{variable}}")]
    Pattern { pattern: String },
    /// A name does not fit its pattern.
    #[error("{name:?} does not have the form {pattern}")]
    Mismatch { name: String, pattern: String },
    /// A name was to be built, and a variable had no value.
    #[error("no value for {{{variable}}} in {pattern}")]
    Missing { variable: String, pattern: String },
    /// A value cannot stand in a name.
    #[error(
        "{value:?} cannot be the {variable} of a resource name: it must not be empty, `.`, `..` or `*`, hold a \
         `/` or a control character, or start or end with white space"
    )]
    Segment { variable: String, value: String },
}

/// One part of a [`NamePattern`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    /// A fixed word, such as `shelves`.
    Literal(String),
    /// A variable's name, without its braces.
    Variable(String),
}

/// How the id stands in a name. A pattern shows it after its last variable, as in `{file=**}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum IdForm {
    /// As one segment, so it holds no `/`.
    #[default]
    Segment,
    /// As one segment, with `%2F` for a `/` and `%25` for a `%`.
    Escaped,
    /// As one or more segments.
    Path,
    /// As one or more segments, with a `/` at the end.
    Folder,
}

impl IdForm {
    const ALL: [Self; 4] = [Self::Segment, Self::Escaped, Self::Path, Self::Folder];

    fn suffix(self) -> &'static str {
        match self {
            Self::Segment => "",
            Self::Escaped => "=%",
            Self::Path => "=**",
            Self::Folder => "=**/",
        }
    }

    /// The text that stands for `id` in a name.
    fn spell(self, variable: &str, id: &str) -> Result<String, NameError> {
        let path = |path: &str| path.split('/').try_for_each(|segment| checked(variable, segment).map(drop));
        match self {
            Self::Segment => checked(variable, id).map(str::to_owned),
            Self::Escaped => checked(variable, &id.replace('%', "%25").replace('/', "%2F")).map(str::to_owned),
            Self::Path => path(id).map(|()| id.to_owned()),
            Self::Folder => {
                let id = id.strip_suffix('/').unwrap_or(id);
                path(id).map(|()| format!("{id}/"))
            }
        }
    }

    /// The id that `text` stands for.
    fn read(self, text: &str) -> String {
        match self {
            Self::Escaped => text.replace("%2F", "/").replace("%2f", "/").replace("%25", "%"),
            Self::Segment | Self::Path | Self::Folder => text.to_owned(),
        }
    }
}

/// The form of a name, such as `shelves/{shelf}/books/{book}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct NamePattern {
    segments: Vec<Segment>,
    id_form: IdForm,
}

impl NamePattern {
    /// How the id stands in a name of this pattern.
    pub fn id_form(&self) -> IdForm {
        self.id_form
    }

    /// The same pattern with another form of id, unless it has no id.
    pub fn with_id_form(self, id_form: IdForm) -> Self {
        if self.id_variable().is_some() { Self { id_form, ..self } } else { self }
    }

    /// Its parts between slashes, outermost first.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    /// The names of its variables, outermost first.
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
        // A constant id, as in `shelves/{shelf}/books/default`, follows its collection like any other.
        let has_constant_id = self.segments.len().is_multiple_of(2)
            && matches!(self.segments[..], [_, .., Segment::Literal(_), Segment::Literal(_)]);
        let own = if self.id_variable().is_some() || has_constant_id { 2 } else { 1 };
        self.segments.len().checked_sub(own).filter(|length| *length > 0).map(|length| self.prefix(length))
    }

    /// The first `length` segments.
    pub fn prefix(&self, length: usize) -> Self {
        let id_form = if length < self.segments.len() { IdForm::Segment } else { self.id_form };
        Self { segments: self.segments.iter().take(length).cloned().collect(), id_form }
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
        let parts = self.segments.iter().enumerate().map(|(index, segment)| match segment {
            Segment::Literal(word) => Ok(word.clone()),
            Segment::Variable(variable) => {
                self.form_at(index).spell(variable, value_of(variable).ok_or_else(|| missing(variable))?)
            }
        });
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let escaped = parts.last().filter(|_| self.id_form == IdForm::Escaped);
        let unescaped_id = escaped.map(|id| self.id_form.read(id).into());
        Ok(ResourceName { text: parts.join("/"), pattern: self.clone(), unescaped_id })
    }

    /// Reads a name of this form. A leading `//host/`, or `https://host/…/v1/`, is dropped.
    pub fn parse(&self, name: &str) -> Result<ResourceName, NameError> {
        let mismatch = || NameError::Mismatch { name: name.to_owned(), pattern: self.to_string() };
        let relative = ResourceName::relative(name);
        let count = relative.split('/').count();
        if count < self.segments.len() || (count > self.segments.len() && self.id_form == IdForm::Segment) {
            return Err(mismatch());
        }
        let pairs = || self.segments.iter().zip(relative.splitn(self.segments.len(), '/'));
        if pairs().any(|(segment, part)| matches!(segment, Segment::Literal(word) if word != part)) {
            return Err(mismatch());
        }
        let mut name = ResourceName { text: relative.to_owned(), pattern: self.clone(), unescaped_id: None };
        if self.id_form != IdForm::Segment {
            name.unescaped_id = Some(self.id_form.read(name.id()).into());
            return self.format(|variable| name.get(variable));
        }
        name.values().try_for_each(|(variable, value)| checked(variable, value).map(drop))?;
        Ok(name)
    }

    fn form_at(&self, index: usize) -> IdForm {
        if index + 1 == self.segments.len() { self.id_form } else { IdForm::Segment }
    }
}

/// Refuses only what would change the shape of a name, or stand for many. Whoever puts a name in a URL encodes it.
fn checked<'a>(variable: &str, value: &'a str) -> Result<&'a str, NameError> {
    if matches!(value, "" | "." | ".." | "*")
        || value.contains(|c: char| c == '/' || c.is_control())
        || value.trim() != value
    {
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
            Some(variable) => variable.split('=').next().filter(|v| is_word(v)).map(|v| Segment::Variable(v.into())),
            None => is_word(part).then(|| Segment::Literal(part.to_owned())),
        };
        let marked = |form: IdForm| Some((form, pattern.strip_suffix('}')?.strip_suffix(form.suffix())?));
        let marked = IdForm::ALL.into_iter().rev().find_map(marked);
        let (id_form, plain) =
            marked.map_or((IdForm::Segment, pattern.into()), |(form, start)| (form, [start, "}"].concat()));
        let segments = plain.split('/').map(segment).collect::<Option<_>>();
        segments
            .map(|segments| Self { segments, id_form })
            .ok_or_else(|| NameError::Pattern { pattern: pattern.into() })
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
                Segment::Variable(name) => write!(f, "{slash}{{{name}{}}}", self.form_at(index).suffix())?,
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
    /// The id, where the text does not hold it as it is.
    unescaped_id: Option<Box<str>>,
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

    /// The whole name, such as `shelves/fiction/books/emma`.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The pattern that it fits.
    pub fn pattern(&self) -> &NamePattern {
        &self.pattern
    }

    /// Each variable with its value, outermost first.
    pub fn values(&self) -> impl Iterator<Item = (&str, &str)> {
        let last = self.pattern.segments.len().saturating_sub(1);
        let parts = self.text.split('/').take(last).chain([self.id()]);
        self.pattern.segments.iter().zip(parts).filter_map(|(segment, part)| match segment {
            Segment::Variable(variable) => Some((variable.as_str(), part)),
            Segment::Literal(_) => None,
        })
    }

    /// The value of one variable, such as `project`.
    pub fn get(&self, variable: &str) -> Option<&str> {
        self.values().find_map(|(name, value)| (name == variable).then_some(value))
    }

    /// The last segment, or all that the pattern's [`IdForm`] takes for the id.
    pub fn id(&self) -> &str {
        self.unescaped_id.as_deref().unwrap_or_else(|| self.id_as_spelt())
    }

    fn id_as_spelt(&self) -> &str {
        self.text.splitn(self.pattern.segments.len(), '/').last().unwrap_or_default()
    }

    /// Whether `stated`, a name or an id that the service gave, has this id. The parent may be spelt otherwise.
    pub fn has_id_of(&self, stated: &str) -> bool {
        let ends_with =
            |id: &str| stated.strip_suffix(id).is_some_and(|start| start.is_empty() || start.ends_with('/'));
        ends_with(self.id()) || ends_with(self.id_as_spelt())
    }

    /// The name that this one lies under. None at the top.
    pub fn parent(&self) -> Option<Self> {
        let pattern = self.pattern.parent()?;
        let text = self.text.split('/').take(pattern.segments.len()).collect::<Vec<_>>().join("/");
        Some(Self { text, pattern, unescaped_id: None })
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
    fn a_constant_id_has_a_collection_like_any_other() {
        let pattern: NamePattern = "shelves/{shelf}/books/default".parse().unwrap();
        assert_eq!(pattern.parse("shelves/sf/books/default").unwrap().parent().unwrap().as_str(), "shelves/sf");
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
    fn any_other_id_is_kept_as_it_is() {
        for id in ["alice@example.com", "top-1%", "*.example.com.", "a b", "a..b", "a#b?c", "a%2Fb", "a:b", "é\\"] {
            let name = books().format(|variable| Some(if variable == "book" { id } else { "sf" })).unwrap();
            assert_eq!(books().parse(name.as_str()).unwrap().id(), id);
        }
    }

    #[test]
    fn an_id_holds_a_slash_where_its_pattern_says_how() {
        for (form, id, text, read) in [
            (IdForm::Escaped, "a/b%2F", "shelves/sf/books/a%2Fb%252F", "a/b%2F"),
            (IdForm::Path, "a/b", "shelves/sf/books/a/b", "a/b"),
            (IdForm::Folder, "a/b", "shelves/sf/books/a/b/", "a/b/"),
            (IdForm::Folder, "a/", "shelves/sf/books/a/", "a/"),
        ] {
            let pattern = books().with_id_form(form);
            assert_eq!(pattern.to_string().parse(), Ok(pattern.clone()));
            let name = pattern.format(|variable| Some(if variable == "book" { id } else { "sf" })).unwrap();
            assert_eq!((name.as_str(), name.id(), name.get("book")), (text, read, Some(read)));
            assert_eq!((pattern.parse(text), name.parent().unwrap().as_str()), (Ok(name.clone()), "shelves/sf"));
            assert!(name.has_id_of(read) && name.has_id_of(text) && !name.has_id_of("b"));
        }
        for id in ["a/../b", "/a", "a//b", "a/"] {
            assert!(books().with_id_form(IdForm::Path).parse(&format!("shelves/sf/books/{id}")).is_err(), "{id}");
        }
    }

    #[test]
    fn a_value_cannot_escape_its_segment() {
        for value in ["", ".", "..", "a/b", "a\nb", "*", " a", "a "] {
            assert!(matches!(books().format(|_| Some(value)), Err(NameError::Segment { .. })), "{value:?}");
        }
        assert!(matches!(books().parse("shelves/../books/dune"), Err(NameError::Segment { .. })));
        assert!(matches!(books().parse("shelves/sf/films/dune"), Err(NameError::Mismatch { .. })));
    }
}
