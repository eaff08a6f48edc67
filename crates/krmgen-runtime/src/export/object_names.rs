//! Names for the objects of exported resources.

use std::collections::HashMap;

use krmgen_kind::ResourceName;
use sha2::{Digest, Sha256};

/// Objects may have longer names, but tools put them in labels.
const LONGEST: usize = 63;
const SUFFIX_DIGITS: usize = 10;

/// A name for each resource of one kind: its id where that can be, else what fits of it and a digest of the whole name.
pub fn object_names(resources: &[ResourceName]) -> Vec<String> {
    let wishes: Vec<_> = resources.iter().map(wish).collect();
    let mut counts = HashMap::<&str, usize>::new();
    for wish in &wishes {
        *counts.entry(wish).or_default() += 1;
    }
    let name = |(resource, wish): (_, &String)| {
        if is_valid(wish) && counts[wish.as_str()] == 1 { wish.clone() } else { made_up(wish, resource) }
    };
    resources.iter().zip(&wishes).map(name).collect()
}

/// A singleton has no id, and is called after its parent.
fn wish(resource: &ResourceName) -> String {
    match resource.values().last().filter(|_| resource.pattern().id_variable().is_none()) {
        Some((_, parent)) => format!("{parent}-{}", resource.id().to_ascii_lowercase()),
        None => resource.id().to_owned(),
    }
}

fn is_valid(name: &str) -> bool {
    let is_label = |label: &str| {
        let allowed = label.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
        allowed && !label.is_empty() && !label.starts_with('-') && !label.ends_with('-')
    };
    name.len() <= LONGEST && name.split('.').all(is_label)
}

fn made_up(wish: &str, resource: &ResourceName) -> String {
    let words = wish.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    stem.truncate(LONGEST - SUFFIX_DIGITS - 1);
    let digest = Sha256::digest(resource.as_str());
    let suffix = digest.iter().take(SUFFIX_DIGITS / 2).fold(0, |all, byte| all << 8 | u64::from(*byte));
    format!("{}-{suffix:0SUFFIX_DIGITS$x}", stem.trim_end_matches('-')).trim_start_matches('-').to_owned()
}
