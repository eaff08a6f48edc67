//! What a CRD's descriptions say of its fields: the kind that a reference means, and what cannot change.

use serde_json::Value;

use super::likeness::plain;

/// The schema of a field, by a path such as `spec.rules.networkRef`. Lists add no step.
fn schema_at<'a>(root: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(root, |holder, name| &element(holder)["properties"][name])
}

fn element(schema: &Value) -> &Value {
    schema.get("items").unwrap_or(schema)
}

pub fn is_immutable(root: &Value, path: &str) -> bool {
    schema_at(root, path)["description"].as_str().is_some_and(|text| text.starts_with("Immutable."))
}

/// The one of `kinds` that the texts of a reference name. Those of its own members say more than that of the field.
pub fn referent<'k>(root: &Value, path: &str, kinds: &[&'k str]) -> Option<&'k str> {
    let field = schema_at(root, path);
    let members = &element(field)["properties"];
    let texts = [&members["external"], &members["name"], element(field), field].map(|it| it["description"].as_str());
    texts.into_iter().flatten().find_map(|text| first_named(text, kinds))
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

    #[test]
    fn a_reference_means_the_kind_that_its_text_names() {
        let kinds = ["Project", "LibraryShelf", "LibraryShelfLabel"];
        let meant = |text: &str| {
            let reference = json!({"items": {"properties": {"external": {"description": text}}}});
            referent(&json!({"properties": {"spec": {"properties": {"places": reference}}}}), "spec.places", &kinds)
        };
        assert_eq!(meant("Project default. Takes the `selfLink` of a `LibraryShelf`."), Some("LibraryShelf"));
        assert_eq!(meant("Names a Library Shelf Label."), Some("LibraryShelfLabel"));
        assert_eq!(meant("Names a Project resource."), Some("Project"));
        assert_eq!(meant("Such as projects/p/libraryShelf/s, in any Project."), None);
    }
}
