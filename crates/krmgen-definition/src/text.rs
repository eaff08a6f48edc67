//! Text with gaps, such as `CREATE TABLE {id}`. It can be filled in, and read back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::is_default;

/// The value of each word of a [`Text`].
pub type Words = BTreeMap<String, String>;

/// Text in which each `{word}` stands for a value. Any other brace stands for itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Text(pub String);

impl Text {
    /// What comes before the first word, and each word with what follows it.
    fn pieces(&self) -> (&str, Vec<(&str, &str)>) {
        let text = self.0.as_str();
        let gap = |(start, _)| {
            let (word, _) = text.get(start + 1..)?.split_once('}')?;
            let is_word = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            is_word.then_some((start, word))
        };
        let gaps: Vec<(usize, &str)> = text.match_indices('{').filter_map(gap).collect();
        let start_of = |index: usize| gaps.get(index).map_or(text.len(), |(start, _)| *start);
        let words = gaps.iter().enumerate();
        let words = words.map(|(index, (start, word))| (*word, &text[start + word.len() + 2..start_of(index + 1)]));
        (&text[..start_of(0)], words.collect())
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.pieces().1.into_iter().map(|(word, _)| word)
    }

    /// None if a word has no value.
    pub fn fill(&self, value_of: impl Fn(&str) -> Option<String>) -> Option<String> {
        let (start, words) = self.pieces();
        words.into_iter().try_fold(start.to_owned(), |text, (word, after)| Some(text + &value_of(word)? + after))
    }

    /// The values that were filled in to give `filled`. Each but the last is as short as it can be.
    pub fn capture(&self, filled: &str) -> Option<Words> {
        let (start, words) = self.pieces();
        let (mut rest, mut found) = (filled.strip_prefix(start)?, Words::new());
        for (index, (word, after)) in words.iter().enumerate() {
            let is_last = index + 1 == words.len();
            let (value, next) = if is_last { (rest.strip_suffix(after)?, "") } else { rest.split_once(after)? };
            found.insert((*word).to_owned(), Some(value).filter(|value| !value.is_empty())?.to_owned());
            rest = next;
        }
        rest.is_empty().then_some(found)
    }
}

/// The text for a field, which may depend on the spec.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Wording {
    pub usual: Text,
    /// The spec path whose value picks one of `cases`.
    #[serde(skip_serializing_if = "is_default")]
    pub spec: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub cases: BTreeMap<String, Text>,
}

impl Wording {
    pub fn of(usual: Text) -> Self {
        Self { usual, ..Self::default() }
    }

    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        self.cases.values().chain([&self.usual])
    }

    /// The values in `filled`, by the first text that it fits.
    pub fn capture(&self, filled: &str) -> Option<Words> {
        self.texts().find_map(|text| text.capture(filled))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_filled_in_is_read_back() {
        let text = Text("SET {} `{id}` = '{value}' {".into());
        let filled = text.fill(|word| Some(word.to_uppercase())).unwrap();
        assert_eq!(filled, "SET {} `ID` = 'VALUE' {");
        let words = [("id", "ID"), ("value", "VALUE")].map(|(word, value)| (word.to_owned(), value.to_owned()));
        assert_eq!(text.capture(&filled), Some(words.into()));
    }

    #[test]
    fn a_missing_value_or_other_text_gives_nothing() {
        let text = Text("rules/{id}.txt".into());
        assert_eq!(text.fill(|_| None), None);
        for other in ["rules/.txt", "rules/a", "laws/a.txt"] {
            assert_eq!(text.capture(other), None, "{other}");
        }
        assert_eq!(Text("fixed".into()).capture("fixed and more"), None);
    }
}
