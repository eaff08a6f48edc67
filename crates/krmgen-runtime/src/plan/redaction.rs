//! Takes secrets out of a text, in the spellings that services echo them in.

use std::ops::Range;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};

pub const REDACTED: &str = "<redacted>";
/// A shorter run of base64 could be there by chance.
const SHORTEST_BASE64_PART: usize = 8;

pub fn redact<'a>(text: &str, secrets: impl IntoIterator<Item = &'a str>) -> String {
    let spellings: Vec<_> = secrets.into_iter().flat_map(spellings).filter(|it| !it.is_empty()).collect();
    if spellings.is_empty() {
        return text.to_owned();
    }
    let plain = Reading { text: text.to_owned(), starts: (0..=text.len()).collect() };
    let (json, url) = (plain.decoded(json_escape), plain.decoded(percent_escape));
    let twice = [json.decoded(json_escape), json.decoded(percent_escape), url.decoded(json_escape)];
    let mut hidden: Vec<Range<usize>> = Vec::new();
    for reading in [plain, json, url].iter().chain(&twice) {
        let found = spellings.iter().flat_map(|spelling| reading.text.match_indices(spelling));
        hidden.extend(found.map(|(at, found)| reading.starts[at]..reading.starts[at + found.len()]));
    }
    hidden.sort_by_key(|range| range.start);
    let (mut redacted, mut done) = (String::new(), 0);
    for range in hidden {
        if range.start >= done {
            redacted.extend([&text[done..range.start], REDACTED]);
        }
        done = done.max(range.end);
    }
    redacted + &text[done..]
}

/// The secret as it is, as a form sends it, and in base64, alone or as a part of something longer.
fn spellings(secret: &str) -> Vec<String> {
    let mut spellings = vec![secret.trim().to_owned(), secret.trim().replace(' ', "+"), BASE64_STANDARD.encode(secret)];
    for engine in [BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD] {
        spellings.push(engine.encode(secret));
        // Whatever comes before it, its whole groups of three bytes start at one of these offsets.
        let rests = (0..3).filter_map(|skipped| secret.as_bytes().get(skipped..));
        let parts = rests.map(|rest| engine.encode(&rest[..rest.len() / 3 * 3]));
        spellings.extend(parts.filter(|part| part.len() >= SHORTEST_BASE64_PART));
    }
    spellings
}

/// A text with its escapes undone. Encoders differ in what they escape, so the text is decoded, not the secret encoded.
struct Reading {
    text: String,
    /// For each byte, and for the end, where it starts in the original.
    starts: Vec<usize>,
}

/// The character that an escape at the start of a text stands for, and the length of that escape.
type Escape = fn(&str) -> Option<(char, usize)>;

impl Reading {
    fn decoded(&self, escape: Escape) -> Self {
        let (mut decoded, mut at) = (Self { text: String::new(), starts: Vec::new() }, 0);
        while let Some(first) = self.text[at..].chars().next() {
            let (character, length) = escape(&self.text[at..]).unwrap_or((first, first.len_utf8()));
            decoded.text.push(character);
            decoded.starts.resize(decoded.text.len(), self.starts[at]);
            at += length;
        }
        decoded.starts.push(self.starts[at]);
        decoded
    }
}

fn json_escape(text: &str) -> Option<(char, usize)> {
    text.starts_with('\\').then_some(())?;
    let parse = |length| Some((serde_json::from_str(&format!("\"{}\"", text.get(..length)?)).ok()?, length));
    // As in `\n`, `\u0026`, and a pair of those for a character beyond 16 bits.
    [2, 6, 12].into_iter().find_map(parse)
}

fn percent_escape(text: &str) -> Option<(char, usize)> {
    text.starts_with('%').then_some(())?;
    let parse = |length| {
        let decoded = percent_encoding::percent_decode_str(text.get(..length)?).decode_utf8().ok()?;
        Some((decoded.parse().ok()?, length))
    };
    [3, 6, 9, 12].into_iter().find_map(parse)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_secret_goes_and_the_rest_stays() {
        let echoes = [
            "pa ss&\"é😀/word",
            r#"pa ss\u0026\"\u00e9\ud83d\ude00\/word"#,
            r#"pa ss\\u0026\\\"é😀/word"#,
            "pa%20ss%26%22%C3%A9%F0%9F%98%80%2Fword",
            "pa+ss%26%22%c3%a9%f0%9f%98%80/word",
            "cGEgc3MmIsOp8J+YgC93b3Jk",
            "cGEgc3MmIsOp8J-YgC93b3Jk",
            "cGEgc3MmIsOp8J%2BYgC93b3Jk",
        ];
        for echo in echoes {
            assert_eq!(redact(&format!("100% bad \\n {echo}."), [echoes[0]]), "100% bad \\n <redacted>.", "{echo}");
        }
    }

    #[test]
    fn a_secret_inside_other_base64_or_inside_another_secret_goes_too() {
        assert_eq!(redact(&BASE64_STANDARD.encode("root:open-sesame"), ["open-sesame"]), "cm9vdDpv<redacted>ZQ==");
        assert_eq!(redact("abcd, redact", ["abc", "bcd", "red"]), "<redacted>, <redacted>act");
    }
}
