//! How alike a CRD's name for a field is to a proto's.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

use crate::naming;

/// From 0 to 100. At and above [`SURE`] a match is not a guess.
pub type Score = usize;

pub const SURE: Score = 85;
/// The same words, but for filler.
pub const LIKELY: Score = 80;
/// The same words, in any order.
pub const SAME_WORDS: Score = 70;

/// Words that one side adds without changing what is meant.
const FILLER: &[&str] = &[
    "ref", "name", "id", "uri", "url", "email", "path", "resource", "link", "self", "num", "count", "is", "enable",
    "enabled", "config", "cloud", "google", "gcp", "full",
];

/// Lower case with no separators, which is all that `pubSubTopic` and `pubsub_topic` have in common.
pub fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', '.'], "")
}

pub fn without_ref(name: &str) -> &str {
    name.strip_suffix("Refs").or(name.strip_suffix("Ref")).unwrap_or(name)
}

/// The singular words of a name, less filler.
pub fn words(name: &str) -> Vec<String> {
    let snake = name.replace("IDs", "Ids").replace("URIs", "Uris").replace("URLs", "Urls").to_snake_case();
    snake.split('_').map(naming::singular).filter(|word| !FILLER.contains(&word.as_str())).collect()
}

/// `loosely` also counts names that merely share a word, as references and their fields often do.
pub fn of_names(krm: &str, proto: &str, loosely: bool) -> Score {
    let (ours, theirs) = (words(proto), words(krm));
    let (stem, field) = (plain(without_ref(krm)), plain(proto));
    let (our_set, their_set): (BTreeSet<_>, BTreeSet<_>) = (ours.iter().collect(), theirs.iter().collect());
    let (shared, all) = (our_set.intersection(&their_set).count(), our_set.union(&their_set).count());
    let (our_text, their_text) = (ours.concat(), theirs.concat());
    match () {
        () if plain(krm) == field => 100,
        () if stem == field => 96,
        () if naming::singular(&stem) == naming::singular(&field) => 92,
        () if ours.is_empty() || theirs.is_empty() => 0,
        () if our_text == their_text => {
            if loosely {
                88
            } else {
                80
            }
        }
        () if shared == all => SAME_WORDS,
        () if shared == our_set.len().min(their_set.len()) => 45 + 15 * shared / all,
        () if loosely && (our_text.ends_with(&their_text) || their_text.ends_with(&our_text)) => 45,
        () if loosely && shared > 0 => 30 + 15 * shared / all + 3 * usize::from(ours.last() == theirs.last()),
        () => 0,
    }
}

/// How the CRD spells each word of a proto name after the first, if it has the same letters.
pub fn spellings<'a>(krm: &'a str, proto: &str) -> Vec<&'a str> {
    let mut rest = krm;
    let mut spelt = Vec::new();
    for word in proto.to_snake_case().split('_') {
        match rest.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word)) {
            Some((start, after)) => {
                spelt.push(start);
                rest = after;
            }
            None => break,
        }
    }
    spelt.into_iter().skip(1).collect()
}
