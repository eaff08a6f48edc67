//! The one home of spelling: cases, plurals, and what is a valid name.

use std::collections::HashSet;
use std::path::Path;

use heck::{ToSnakeCase, ToUpperCamelCase};

const RUST_KEYWORDS: &str = "as async await break const continue crate dyn else enum extern false fn for gen if impl \
    in let loop match mod move mut pub ref return self static struct super trait true try type unsafe use where while \
    abstract become box do final macro override priv typeof unsized virtual yield";

pub fn is_rust_keyword(word: &str) -> bool {
    RUST_KEYWORDS.split_whitespace().any(|keyword| keyword == word)
}

/// The KRM name of a proto field: lower camel case, with `acronyms` spelt as given after the first word.
pub fn krm_name(proto_name: &str, acronyms: &[String]) -> String {
    let snake = proto_name.to_snake_case();
    let words = snake.split('_').enumerate().map(|(index, word)| {
        match acronyms.iter().find(|acronym| acronym.eq_ignore_ascii_case(word)) {
            _ if index == 0 => word.to_owned(),
            Some(acronym) => acronym.clone(),
            None => word.to_upper_camel_case(),
        }
    });
    let name: String = words.collect();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("field{name}") }
}

pub fn plural(word: &str) -> String {
    let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| word.ends_with(suffix));
    match word.strip_suffix('y') {
        Some(stem) if !ends(&["ay", "ey", "oy", "uy"]) => format!("{stem}ies"),
        _ if ends(&["ss", "us", "is", "as", "x", "z", "ch", "sh"]) => format!("{word}es"),
        _ if ends(&["lf"]) => format!("{}ves", &word[..word.len() - 1]),
        _ if ends(&["s"]) => word.to_owned(),
        _ => format!("{word}s"),
    }
}

pub fn singular(word: &str) -> String {
    let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| word.ends_with(suffix));
    let without = |count: usize| &word[..word.len() - count];
    match () {
        () if ends(&["ies"]) => format!("{}y", without(3)),
        () if ends(&["lves"]) => format!("{}f", without(3)),
        () if ends(&["sses", "xes", "tches", "nches", "shes", "aliases"]) => without(2).to_owned(),
        () if ends(&["s"]) && !ends(&["ss", "us", "is"]) => without(1).to_owned(),
        () => word.to_owned(),
    }
}

/// `wanted`, or that with the least number after it that is not `taken`. The result is then taken.
#[allow(clippy::implicit_hasher)]
pub fn claim(taken: &mut HashSet<String>, wanted: &str) -> String {
    let numbered = (2..=taken.len() + 2).map(|number| format!("{wanted}{number}"));
    let free =
        std::iter::once(wanted.to_owned()).chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default();
    taken.insert(free.clone());
    free
}

/// The default name of the binary of the project in `root`.
pub fn manager_name(root: &Path) -> String {
    let absolute = root.canonicalize().or_else(|_| std::path::absolute(root)).unwrap_or_default();
    let folder = absolute.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let name = format!("{}-manager", folder.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-"));
    name.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).to_owned()
}

fn is_lower_word(word: &str, also: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || also.contains(c))
}

pub fn is_crate_name(name: &str) -> bool {
    is_lower_word(name, "-_")
}

pub fn is_module_name(name: &str) -> bool {
    is_lower_word(name, "_") && !is_rust_keyword(name) && !matches!(name, "pb" | "lib" | "main")
}

/// As Kubernetes wants a version, a plural or a short name.
pub fn is_dns_label(label: &str) -> bool {
    is_lower_word(label, "-") && !label.ends_with('-') && label.len() <= 63
}

pub fn is_domain(domain: &str) -> bool {
    let is_label = |label: &str| label.starts_with(|c| c != '-') && is_dns_label(&format!("a{label}"));
    domain.contains('.') && domain.len() <= 253 && domain.split('.').all(is_label)
}

pub fn is_kind(kind: &str) -> bool {
    // The API server also needs `<kind>List` to be a DNS label.
    kind.starts_with(|c: char| c.is_ascii_uppercase())
        && kind.chars().all(|c| c.is_ascii_alphanumeric())
        && kind.len() <= 59
}

pub fn is_field_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// Such as `v1` or `v2beta1`.
pub fn is_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}
