//! What a service accepts in a label.

use std::sync::OnceLock;

use regex::Regex;

/// What the service accepts as a key or as a value. An empty pattern accepts all.
pub struct LabelPattern {
    source: String,
    /// Unicode classes are slow to compile and large, and nearly all labels are ASCII.
    ascii: Regex,
    unicode: OnceLock<Option<Regex>>,
}

impl LabelPattern {
    pub fn new(pattern: &str) -> Result<Self, regex::Error> {
        let source = if pattern.is_empty() { String::new() } else { format!("^(?:{pattern})$") };
        let narrowed = Regex::new(r"\\[pP]\{[^}]*\}")?.replace_all(&source, "[$0&&[:ascii:]]");
        Ok(Self { ascii: Regex::new(&narrowed)?, source, unicode: OnceLock::new() })
    }

    pub fn is_match(&self, text: &str) -> bool {
        if text.is_ascii() {
            return self.ascii.is_match(text);
        }
        // A pattern that is too large to compile leaves the check to the service.
        self.unicode.get_or_init(|| Regex::new(&self.source).ok()).as_ref().is_none_or(|regex| regex.is_match(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_with_unicode_classes_judges_ascii_and_other_text_alike() {
        let pattern = LabelPattern::new(r"\p{Ll}[\p{Ll}\p{N}_-]{0,3}").unwrap();
        for (text, accepted) in [("a-1", true), ("é-1", true), ("A-1", false), ("É-1", false), ("abcde", false)] {
            assert_eq!(pattern.is_match(text), accepted, "{text}");
        }
    }
}
