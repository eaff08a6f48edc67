//! Mistakes in a user's protos and config.

use std::fmt;

/// A file, and a line in it where there is one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Place {
    pub file: String,
    pub line: Option<usize>,
}

impl Place {
    pub fn file(file: impl Into<String>) -> Self {
        Self { file: file.into(), line: None }
    }

    pub fn line(file: impl Into<String>, line: usize) -> Self {
        Self { file: file.into(), line: Some(line) }
    }

    /// A finding here.
    pub fn says(self, cause: impl Into<String>, remedy: impl Into<String>) -> Diagnostic {
        Diagnostic { place: self, cause: cause.into(), remedy: remedy.into(), labels: Vec::new() }
    }
}

/// One finding: where, why, and what to do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub place: Place,
    pub cause: String,
    pub remedy: String,
    /// The text at fault, where more is known than its line.
    pub labels: Vec<Label>,
}

/// A stretch of a diagnostic's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    /// From 1.
    pub line: usize,
    /// In bytes, from 0.
    pub column: usize,
    /// In bytes.
    pub length: usize,
    pub text: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}\n  help: {}", self.place, self.cause, self.remedy)
    }
}

/// All the mistakes of one run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// The value of `result`, having kept its mistakes.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Self>>) -> Option<T> {
        result.map_err(|errors| self.0.extend(errors.into().0)).ok()
    }

    /// `value` if there is no mistake.
    pub fn or<T>(mut self, value: T) -> Result<T, Self> {
        self.0.sort();
        self.0.dedup();
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|diagnostic| format!("error: {diagnostic}")).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// The remedy for a word that is none of `known`.
pub(crate) fn suggest<S: AsRef<str>>(word: &str, known: impl IntoIterator<Item = S>) -> String {
    const MOST_LISTED: usize = 30;
    let known: Vec<_> = known.into_iter().collect();
    let known: Vec<_> = known.iter().map(AsRef::as_ref).collect();
    match krmgen_yaml::closest(word, known.iter().copied()) {
        Some(closest) => format!("did you mean `{closest}`?"),
        None if known.is_empty() || known.len() > MOST_LISTED => "correct it, or remove it".to_owned(),
        None => format!("use one of: {}", known.join(", ")),
    }
}
