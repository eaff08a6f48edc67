//! Which proto fields a spec gave. The mapped message cannot tell an explicit `false` from none.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::message::is_within;

/// The values of a spec by exact proto path, such as `rules[0].env["HOME"]`.
#[derive(Clone, Default)]
pub struct Given(BTreeMap<String, GivenValue>);

#[derive(Clone)]
struct GivenValue {
    spec_path: String,
    blank: bool,
    word: Option<String>,
}

pub fn index_path(path: &str, index: usize) -> String {
    format!("{path}[{index}]")
}

pub fn key_path(path: &str, key: &str) -> String {
    format!("{path}[{key:?}]")
}

impl Given {
    /// Notes the value at a path. With no `value`, it counts as neither blank nor a word.
    pub fn insert(&mut self, exact: &str, spec_path: &str, value: Option<&Value>) {
        let blank = value.is_some_and(|value| match value {
            Value::Null => false,
            Value::Bool(value) => !value,
            Value::Number(number) => number.as_f64() == Some(0.0),
            // A field may be retyped as a string.
            Value::String(text) => matches!(text.as_str(), "" | "0" | "false"),
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
        });
        let word = value.and_then(Value::as_str).map(str::to_owned);
        self.0.insert(exact.to_owned(), GivenValue { spec_path: spec_path.to_owned(), blank, word });
    }

    /// As if the spec had nothing at or beneath these exact paths.
    pub fn without(&self, paths: &[String]) -> Cow<'_, Self> {
        if paths.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut given = self.clone();
        for path in paths {
            let near =
                self.0.range::<String, _>(path..).map(|(exact, _)| exact).take_while(|exact| exact.starts_with(path));
            for exact in near.filter(|exact| is_within(exact, path)) {
                given.0.remove(exact);
            }
        }
        Cow::Owned(given)
    }

    pub fn contains(&self, exact: &str) -> bool {
        self.0.contains_key(exact)
    }

    /// Whether the spec has `false`, `0`, `""`, `[]` or `{}` there.
    pub fn is_blank(&self, exact: &str) -> bool {
        self.0.get(exact).is_some_and(|value| value.blank)
    }

    /// Whether the spec has this word there, such as the name of an enum value.
    pub fn is_word(&self, exact: &str, word: &str) -> bool {
        self.0.get(exact).and_then(|value| value.word.as_ref()).is_some_and(|given| given.eq_ignore_ascii_case(word))
    }

    pub fn has_beneath(&self, exact: &str) -> bool {
        let start = format!("{exact}.");
        self.0.range::<String, _>(&start..).next().is_some_and(|(path, _)| path.starts_with(&start))
    }

    pub fn has_blanks(&self) -> bool {
        self.0.values().any(|value| value.blank)
    }

    pub fn spec_path(&self, exact: &str) -> Option<&str> {
        self.0.get(exact).map(|value| value.spec_path.as_str())
    }
}
