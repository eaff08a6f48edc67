//! Proto names for the names of a document, which may hold any character.

use std::collections::HashSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use krmgen_model::naming::is_version;

use crate::{Document, Error, Options};

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The letters and digits of `name`, behind `stand_in` if they do not start with a letter.
fn words(name: &str, stand_in: &str) -> String {
    let words = name.replace(|c: char| !c.is_ascii_alphanumeric(), " ");
    if words.trim_start().starts_with(|c: char| c.is_ascii_alphabetic()) {
        words
    } else {
        format!("{stand_in} {words}")
    }
}

/// The name of a field, or of a file.
pub fn lower(name: &str) -> String {
    words(name, "field").to_snake_case()
}

/// The name of a message, a service or a method.
pub fn upper(name: &str) -> String {
    let is_fine = name.starts_with(|c: char| c.is_ascii_uppercase()) && name.chars().all(|c| c.is_ascii_alphanumeric());
    if is_fine { name.to_owned() } else { words(name, "type").to_upper_camel_case() }
}

/// The JSON name that a proto field has unless it states one.
pub fn default_json_name(field: &str) -> String {
    let mut words = field.split('_');
    let first = words.next().unwrap_or_default().chars();
    let capitalized =
        words.flat_map(|word| word.char_indices().map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c }));
    first.chain(capitalized).collect()
}

pub fn package(document: &Document, options: &Options) -> Result<String, Error> {
    let usual = || {
        let version = document.version.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let version = if is_version(&version) { version } else { lower(&version) };
        format!("{}.{version}", lower(&document.name).replace('_', ""))
    };
    let package = options.package.clone().unwrap_or_else(usual);
    if package.split('.').all(is_identifier) { Ok(package) } else { Err(Error::Package(package)) }
}

/// The names in one scope. Two that differ only in case or in underscores count as one, as protobuf and Rust need.
#[derive(Default)]
pub struct Scope(HashSet<String>);

impl Scope {
    /// False if the name is taken already.
    pub fn take(&mut self, name: &str) -> bool {
        self.0.insert(name.to_ascii_lowercase().replace('_', ""))
    }

    /// Takes `wanted`, or else that with a number after it.
    pub fn claim(&mut self, wanted: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while !self.take(&name) {
            number += 1;
            name = format!("{wanted}{number}");
        }
        name
    }

    /// Takes `wanted`, or else that with `qualifier` before it.
    pub fn claim_or_qualify(&mut self, wanted: &str, qualifier: &str) -> String {
        if self.take(wanted) { wanted.to_owned() } else { self.claim(&format!("{qualifier}{wanted}")) }
    }
}
