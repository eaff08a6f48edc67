//! What changes between two outlines, and whether an object that was valid could stop being so.

use std::fmt;

use serde_json::Value;

use crate::{Field, Fields, Outline};

/// One difference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub breaking: bool,
    /// The versions that it is in; none for the CRD as a whole.
    pub versions: Vec<String>,
    pub subject: String,
    pub what: String,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.subject, self.what)?;
        if self.versions.is_empty() { Ok(()) } else { write!(f, " ({})", self.versions.join(", ")) }
    }
}

#[derive(Default)]
struct Changes {
    list: Vec<Change>,
    version: Option<String>,
}

impl Changes {
    fn add(&mut self, breaking: bool, subject: &str, what: String) {
        match self.list.iter_mut().find(|change| change.subject == subject && change.what == what) {
            Some(same) => same.versions.extend(self.version.clone()),
            None => self.list.push(Change {
                breaking,
                versions: self.version.iter().cloned().collect(),
                subject: subject.to_owned(),
                what,
            }),
        }
    }
}

/// All differences, the breaking ones first.
pub fn diff(old: &Outline, new: &Outline) -> Vec<Change> {
    let mut changes = Changes::default();
    for (breaking, subject, old, new) in [
        (true, "the name", &old.name, &new.name),
        (true, "the kind", &old.kind, &new.kind),
        (true, "the scope", &old.scope, &new.scope),
        (false, "the storage version", &old.storage_version, &new.storage_version),
    ] {
        if old != new {
            changes.add(breaking, subject, format!("changes from {old} to {new}"));
        }
    }
    for (breaking, from, to, what) in [(true, old, new, "is dropped"), (false, new, old, "is added")] {
        for version in from.versions.keys().filter(|version| !to.versions.contains_key(*version)) {
            changes.add(breaking, &format!("version {version}"), what.to_owned());
        }
    }
    for (version, old_fields) in &old.versions {
        if let Some(new_fields) = new.versions.get(version) {
            changes.version = Some(version.clone());
            diff_fields(old_fields, new_fields, &mut changes);
        }
    }
    changes.list.sort_by_key(|change| !change.breaking);
    changes.list
}

/// The path that holds `path`; None at the top.
fn parent(path: &str) -> Option<&str> {
    path.strip_suffix("[]").or(path.strip_suffix("{}")).or(path.rsplit_once('.').map(|(parent, _)| parent))
}

fn diff_fields(old: &Fields, new: &Fields, changes: &mut Changes) {
    let root = Field { type_name: "object".to_owned(), ..Field::default() };
    diff_field("the object", old.get(crate::ROOT).unwrap_or(&root), new.get(crate::ROOT).unwrap_or(&root), changes);
    for (path, was) in old.iter().filter(|(path, _)| *path != crate::ROOT) {
        let holder = parent(path).map(|parent| (parent, new.get(parent)));
        match (new.get(path), holder) {
            (Some(is), _) => diff_field(path, was, is, changes),
            // Only the top of a removed tree is reported.
            (None, Some((_, None))) => {}
            (None, Some((_, Some(holder)))) if holder.open => changes.add(false, path, "is no longer checked".into()),
            (None, Some((parent, _))) if new.get(&format!("{parent}{{}}")).is_some_and(|value| widens(was, value)) => {
                changes.add(false, path, "becomes an entry of a map".into());
            }
            (None, _) => changes.add(true, path, "is removed".into()),
        }
    }
    for (path, is) in new.iter().filter(|(path, _)| !old.contains_key(*path) && *path != crate::ROOT) {
        match parent(path).map(|parent| old.get(parent)) {
            Some(None) => {}
            _ if is.required => changes.add(true, path, "is new and required".into()),
            Some(Some(holder)) if holder.open && is.type_name != "any" => {
                changes.add(true, path, format!("took anything, and must now be {}", is.type_name));
            }
            _ => changes.add(false, path, "is added".into()),
        }
    }
}

fn widens(was: &Field, is: &Field) -> bool {
    was.type_name == is.type_name
        || matches!(
            (was.type_name.as_str(), is.type_name.as_str()),
            (_, "any") | ("integer", "number") | ("integer" | "string", "int-or-string")
        )
}

fn diff_field(path: &str, was: &Field, is: &Field, changes: &mut Changes) {
    if was.type_name != is.type_name {
        changes.add(!widens(was, is), path, format!("changes from {} to {}", was.type_name, is.type_name));
    }
    if was.required != is.required {
        changes.add(is.required, path, format!("becomes {}", if is.required { "required" } else { "optional" }));
    }
    if was.open != is.open {
        changes.add(
            was.open,
            path,
            format!("{} unknown fields", if is.open { "now keeps" } else { "no longer keeps" }),
        );
    }
    for (keyword, value) in &is.keywords {
        let before = was.keywords.get(keyword);
        if before != Some(value) {
            changes.add(narrows(keyword, before, value), path, format!("now has {keyword} {value}"));
        }
    }
    for keyword in was.keywords.keys().filter(|keyword| !is.keywords.contains_key(*keyword)) {
        changes.add(
            keyword == "nullable" || keyword == "default" && is.required,
            path,
            format!("no longer has {keyword}"),
        );
    }
}

fn narrows(keyword: &str, before: Option<&Value>, now: &Value) -> bool {
    let items = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let rules = |value: &Value| items(value).iter().map(|rule| rule["rule"].clone()).collect::<Vec<_>>();
    match (keyword, before) {
        ("maximum" | "maxLength" | "maxItems" | "maxProperties", Some(before)) => now.as_f64() < before.as_f64(),
        ("minimum" | "minLength" | "minItems" | "minProperties", Some(before)) => now.as_f64() > before.as_f64(),
        ("enum", Some(before)) => items(before).iter().any(|value| !items(now).contains(value)),
        ("x-kubernetes-validations", Some(before)) => rules(now).iter().any(|rule| !rules(before).contains(rule)),
        // These only name the width that the proto field always had.
        ("format", _) => !matches!(now.as_str(), Some("int32" | "int64" | "float" | "double")),
        ("x-kubernetes-list-type" | "x-kubernetes-map-type", _) => now == "set" || now == "map",
        ("exclusiveMinimum" | "exclusiveMaximum" | "uniqueItems", _) => now == true,
        ("nullable", _) => now == false,
        _ => true,
    }
}
