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

/// What a proto name may end in, and a CRD's leaves to its description.
const UNITS: &[&str] = &["sec", "second", "gb", "mb", "byte"];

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
        () if is_inflected(&stem, &field) || is_inflected(&field, &stem) => 65,
        // A name that is all filler, such as `count`, may have dropped what the message around it says.
        () if theirs.is_empty() && !loosely && proto.ends_with(&format!("_{stem}")) => 40,
        () if theirs.is_empty() && ours.is_empty() && loosely && field.starts_with(&stem) => 40,
        () if ours.is_empty() || theirs.is_empty() => 0,
        () if our_text == their_text => {
            if loosely {
                88
            } else {
                80
            }
        }
        () if shared == all => SAME_WORDS,
        () if UNITS.iter().any(|unit| our_text.strip_suffix(unit) == Some(&their_text)) => 60,
        () if shared == our_set.len().min(their_set.len()) => 45 + 15 * shared / all,
        () if loosely && (our_text.ends_with(&their_text) || their_text.ends_with(&our_text)) => 45,
        () if loosely && shared > 0 => 30 + 15 * shared / all + 3 * usize::from(ours.last() == theirs.last()),
        () => 0,
    }
}

/// Whether `longer` is `word` as a participle, as `denied` is of `deny`.
fn is_inflected(word: &str, longer: &str) -> bool {
    longer.strip_suffix("ed").is_some_and(|stem| {
        [Some(stem), stem.strip_suffix('i')].contains(&Some(word.strip_suffix(['e', 'y']).unwrap_or(word)))
    })
}

/// A CRD's descriptions are often copies of the protos' comments, whatever it calls the fields.
pub fn of_texts(description: &str, comment: &str) -> Score {
    const FEWEST_WORDS: usize = 5;
    let telling = |text: &str| -> BTreeSet<String> {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3).map(str::to_lowercase);
        words
            .filter(|word| !matches!(word.as_str(), "immutable" | "optional" | "required" | "output" | "only"))
            .collect()
    };
    let (theirs, ours) = (telling(description), telling(comment));
    let shared = theirs.intersection(&ours).count();
    let percent = 100 * shared / theirs.union(&ours).count().max(1);
    if shared >= FEWEST_WORDS && percent >= 60 { 40 + percent / 4 } else { 0 }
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
