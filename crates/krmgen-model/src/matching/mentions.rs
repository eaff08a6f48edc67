//! What the descriptions of a reference say: which kinds it names, and which of their fields it takes.

use serde_json::Value;

use super::descriptions::{element, schema_at};
use super::likeness::plain;
use crate::naming;

/// After this, a text tells of the referent, and no longer of the field.
const LEAD_IN: &str = "Allowed value";

/// The texts of one reference.
pub struct Mentions<'a> {
    field: &'a Value,
}

impl<'a> Mentions<'a> {
    pub fn at(root: &'a Value, path: &str) -> Self {
        Self { field: schema_at(root, path) }
    }

    fn member(&self, name: &str) -> &'a Value {
        &element(self.field)["properties"][name]
    }

    fn text(&self, member: &str) -> &'a str {
        let text = self.member(member)["description"].as_str().unwrap_or_default();
        text.rsplit_once(LEAD_IN).map_or(text, |(_, rest)| rest)
    }

    /// Whether it can name an object at all.
    pub fn takes_name(&self) -> bool {
        self.member("name").is_object()
    }

    /// The kinds that it lets an object pick from, or that it lists as alternatives.
    pub fn alternatives(&self) -> Vec<String> {
        let listed = self.member("kind")["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let told = self.text("kind").strip_prefix("s:").into_iter().flat_map(|list| list.split(','));
        let kinds = listed.chain(told).map(|kind| kind.trim().trim_end_matches('.').to_owned());
        kinds.filter(|kind| naming::is_kind(kind)).collect()
    }

    /// What its members call the referent, which need not be a kind's exact name. The text of `name` comes first,
    /// since that is about the object.
    pub fn referents(&self) -> Vec<String> {
        ["name", "external"].into_iter().flat_map(|member| referents_in(self.text(member))).collect()
    }

    /// The one of `kinds` that any of its texts has. Those of its own members say more than that of the field.
    pub fn passing_mention<'k>(&self, kinds: &[&'k str]) -> Option<&'k str> {
        let holders = [self.member("external"), self.member("name"), element(self.field), self.field];
        holders.into_iter().filter_map(|it| it["description"].as_str()).find_map(|text| first_named(text, kinds))
    }

    /// The referent's field that `external` stands for, as in "the `email` field of".
    pub fn referent_field(&self) -> Option<&'a str> {
        let (before, _) = self.text("external").split_once(" field of ")?;
        let word = before.rsplit(' ').next()?;
        Some(word.trim_matches(['`', '\''])).filter(|bare| *bare != word && naming::is_field_name(bare))
    }

    /// The forms of a name that `external` shows, such as `shelves/{{shelf}}`.
    pub fn forms(&self) -> Vec<&'a str> {
        paths_in(self.text("external")).collect()
    }
}

/// The words of `text` that look like resource names with blanks in them.
pub fn paths_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "`\"'(),".contains(c)).map(|word| word.trim_end_matches('.'));
    words.filter(|word| ["/{", "/[", "/*", "/<"].iter().any(|blank| word.contains(blank)))
}

/// Each run of capitalised words that stands as in "a Library Shelf resource" or "an externally managed Shelf."
fn referents_in(text: &str) -> Vec<String> {
    let words: Vec<_> = text.split_whitespace().collect();
    let bare = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
    let run_after = |index: usize| {
        let lead = words[index].to_lowercase();
        let is_managed = lead.ends_with("managed");
        let nouns: &[&str] = match lead.as_str() {
            // "The Library resource name of…" tells of no kind.
            "the" => &["selflink"],
            "a" | "an" => &["resource", "object"],
            _ if is_managed => &["resource", "object"],
            _ => return None,
        };
        let mut run = String::new();
        for word in &words[index + 1..] {
            if !naming::is_kind(&bare(word)) {
                return nouns.contains(&bare(word).to_lowercase().as_str()).then_some(run);
            }
            run += &bare(word);
            if word.ends_with(['.', ',']) {
                return is_managed.then_some(run);
            }
        }
        None
    };
    (0..words.len()).filter_map(run_after).filter(|run| !run.is_empty()).collect()
}

/// A kind may be written in several words, as in "a Library Book". One word alone, such as "Project", is too common
/// to count, unless it is set apart as code or called a resource.
fn first_named<'k>(text: &str, kinds: &[&'k str]) -> Option<&'k str> {
    const MOST_WORDS: usize = 4;
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let named = |start: usize, count: usize| {
        let written = words.get(start..start + count)?.concat();
        let kind = kinds.iter().find(|kind| kind.eq_ignore_ascii_case(&plain(&written)))?;
        let is_marked = text.contains(&format!("`{kind}`")) || words.get(start + count) == Some(&"resource");
        let is_compound = kind.chars().skip(1).any(char::is_uppercase);
        (written.starts_with(char::is_uppercase) && (is_compound || is_marked)).then_some(*kind)
    };
    (0..words.len()).find_map(|start| (1..=MOST_WORDS).rev().find_map(|count| named(start, count)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn schema(member: &str, text: &str) -> Value {
        json!({"properties": {"places": {"items": {"properties": {member: {"description": text}}}}}})
    }

    #[test]
    fn a_known_kind_is_found_anywhere_in_a_text() {
        let kinds = ["Project", "LibraryShelf", "LibraryShelfLabel"];
        let meant = |text: &str| Mentions::at(&schema("external", text), "places").passing_mention(&kinds);
        assert_eq!(meant("Project default. Takes the `selfLink` of a `LibraryShelf`."), Some("LibraryShelf"));
        assert_eq!(meant("Names a Library Shelf Label."), Some("LibraryShelfLabel"));
        assert_eq!(meant("Names a Project resource."), Some("Project"));
        assert_eq!(meant("Such as projects/p/libraryShelf/s, in any Project."), None);
    }

    #[test]
    fn an_unknown_kind_is_found_only_where_the_text_calls_it_the_referent() {
        let meant = |text: &str| Mentions::at(&schema("external", text), "places").referents();
        assert_eq!(meant("Points at a `LibraryShelf` object."), ["LibraryShelf"]);
        assert_eq!(meant("Some hand-managed Library Shelf. Keep it short."), ["LibraryShelf"]);
        assert_eq!(meant("Holds the Book resource. Allowed value: an OldShelf resource."), ["OldShelf"]);
        assert!(meant("Where the Library Book stands, as a URL.").is_empty());
    }

    #[test]
    fn the_field_the_forms_and_the_alternatives_are_read() {
        let text = "Takes `rooms/{{room}}/shelves/{{value}}`, with the `code` field of a Shelf resource.";
        assert!(Mentions::at(&schema("external", text), "places").referent_field() == Some("code"));
        assert!(Mentions::at(&schema("external", text), "places").forms() == ["rooms/{{room}}/shelves/{{value}}"]);
        assert!(Mentions::at(&schema("external", "Any field of a shelf."), "places").referent_field().is_none());
        assert_eq!(
            Mentions::at(&schema("kind", "Allowed values: Shelf, Trolley"), "places").alternatives(),
            ["Shelf", "Trolley"]
        );
    }
}
