//! The comments of the protos, and the lines that things are declared on.

use std::cell::RefCell;
use std::collections::HashMap;

use prost_reflect::{FieldDescriptor, FileDescriptor, MessageDescriptor};

use crate::diagnostic::Place;

/// Finds a declaration's source location by its descriptor path, indexing each file on first use.
#[derive(Default)]
pub struct Comments {
    indexes: RefCell<HashMap<String, HashMap<Vec<i32>, usize>>>,
}

impl Comments {
    pub fn of_field(&self, field: &FieldDescriptor) -> String {
        self.text(&field.parent_file(), field.path())
    }

    pub fn of_message(&self, message: &MessageDescriptor) -> String {
        self.text(&message.parent_file(), message.path())
    }

    pub fn of_method(&self, method: &prost_reflect::MethodDescriptor) -> String {
        self.text(&method.parent_file(), method.path())
    }

    pub fn place_of(&self, message: &MessageDescriptor) -> Place {
        let file = message.parent_file();
        let line = self.location(&file, message.path()).and_then(|at| usize::try_from(*at.span.first()? + 1).ok());
        Place { file: file.name().to_owned(), line }
    }

    fn text(&self, file: &FileDescriptor, path: &[i32]) -> String {
        let comment =
            self.location(file, path).and_then(|at| at.leading_comments.as_ref().or(at.trailing_comments.as_ref()));
        comment.map(|comment| clean(comment)).unwrap_or_default()
    }

    fn location<'a>(
        &self,
        file: &'a FileDescriptor,
        path: &[i32],
    ) -> Option<&'a prost_types::source_code_info::Location> {
        let locations = &file.file_descriptor_proto().source_code_info.as_ref()?.location;
        let mut indexes = self.indexes.borrow_mut();
        let index = indexes.entry(file.name().to_owned()).or_insert_with(|| {
            let declarations = locations.iter().enumerate().filter(|(_, at)| at.path.len() % 2 == 0);
            declarations.map(|(position, at)| (at.path.clone(), position)).collect()
        });
        locations.get(*index.get(path)?)
    }
}

/// Plain paragraphs: wrapped lines joined, list items kept apart, internal notes and cross-reference targets dropped.
fn clean(comment: &str) -> String {
    let mut text = String::new();
    let mut separator = "";
    // A pasted "Output only" may have a no-break space.
    for line in comment.replace('\u{a0}', " ").lines().map(str::trim) {
        if line.is_empty() {
            separator = if text.is_empty() { "" } else { "\n" };
            continue;
        }
        text += if !text.is_empty() && (line.starts_with("* ") || line.starts_with("- ")) { "\n" } else { separator };
        // Control and direction characters could make text pass for code where it is pasted.
        text.extend(
            line.chars().filter(|c| !c.is_control() && !matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')),
        );
        separator = " ";
    }
    for (open, close, kept) in [("(--", "--)", ""), ("][", "]", "]")] {
        while let Some((before, after)) =
            text.split_once(open).and_then(|(b, rest)| Some((b, rest.split_once(close)?.1)))
        {
            text = match before.rsplit_once('[') {
                Some((outside, label)) if !kept.is_empty() => format!("{outside}{label}{after}"),
                _ => format!("{before}{after}"),
            };
        }
    }
    text.trim().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comment_becomes_plain_paragraphs() {
        let comment =
            " Names\u{a0}a\n [Shelf][example.v1.Shelf].\n\n One of:\n * a\n * b\u{202e} (-- a note\n for us --)\n";
        assert_eq!(super::clean(comment), "Names a Shelf.\nOne of:\n* a\n* b");
    }
}
