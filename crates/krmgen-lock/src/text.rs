//! The text of a `schema.lock`. Users commit these, so every later release must read format 1.
//!
//! ```text
//! format 1
//! crd librarybooks.library.example.com LibraryBook Namespaced
//! storage v1
//! served v1 v1beta1
//!   spec object required
//!   spec.isbn string {"pattern":"^[0-9]{13}$"}
//! ```

use std::fmt;
use std::str::FromStr;

use crate::{Error, Field, Fields, Outline};

const FORMAT: &str = "1";

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (required, open) = (if self.required { " required" } else { "" }, if self.open { " open" } else { "" });
        write!(f, "{}{required}{open}", self.type_name)?;
        if !self.keywords.is_empty() {
            write!(f, " {}", serde_json::to_string(&self.keywords).map_err(|_| fmt::Error)?)?;
        }
        Ok(())
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "format {FORMAT}\ncrd {} {} {}\nstorage {}",
            self.name, self.kind, self.scope, self.storage_version
        )?;
        let mut left: Vec<_> = self.versions.iter().collect();
        while let Some(&(_, fields)) = left.first() {
            let alike: Vec<_> = left.extract_if(.., |(_, other)| *other == fields).map(|(name, _)| &**name).collect();
            writeln!(f, "served {}", alike.join(" "))?;
            for (path, field) in fields {
                writeln!(f, "  {path} {field}")?;
            }
        }
        Ok(())
    }
}

impl FromStr for Outline {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut outline = Self::default();
        let mut blocks: Vec<(Vec<&str>, Fields)> = Vec::new();
        for (line, number) in text.trim_start_matches('\u{feff}').lines().zip(1..) {
            let words: Vec<_> = line.split_whitespace().collect();
            match (words.as_slice(), blocks.last_mut()) {
                ([_, _, ..], Some((_, fields))) if line.starts_with(' ') => {
                    fields.extend([field(line).ok_or(Error::Line(number))?]);
                }
                ([] | ["#", ..] | ["format", FORMAT], _) => {}
                (["format", newer], _) => return Err(Error::Format((*newer).to_owned())),
                (&["crd", name, kind, scope], _) => {
                    (outline.name, outline.kind, outline.scope) = (name.into(), kind.into(), scope.into());
                }
                (&["storage", version], _) => outline.storage_version = version.into(),
                (["served", versions @ ..], _) => blocks.push((versions.to_vec(), Fields::new())),
                _ => return Err(Error::Line(number)),
            }
        }
        for (versions, fields) in blocks {
            outline.versions.extend(versions.into_iter().map(|version| (version.to_owned(), fields.clone())));
        }
        if outline.name.is_empty() { Err(Error::Line(1)) } else { Ok(outline) }
    }
}

fn field(line: &str) -> Option<(String, Field)> {
    let (words, keywords) = line.find(" {").map_or((line, "{}"), |start| line.split_at(start));
    let mut words = words.split_whitespace();
    let path = words.next()?.to_owned();
    let mut field = Field {
        type_name: words.next()?.to_owned(),
        keywords: serde_json::from_str(keywords).ok()?,
        ..Field::default()
    };
    for word in words {
        match word {
            "required" => field.required = true,
            "open" => field.open = true,
            _ => return None,
        }
    }
    Some((path, field))
}
