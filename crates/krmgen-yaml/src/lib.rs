//! The one place where krmgen reads YAML and JSON that people typed: with line numbers, and within limits.

mod node;

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use serde::Serialize;
use serde_json::Value;
use serde_saphyr::budget::BudgetBreach;

/// The largest input, in bytes.
pub const MAX_BYTES: usize = 16 << 20;
/// The deepest nesting.
pub const MAX_DEPTH: usize = 64;
/// The most aliases in one input.
pub const MAX_ALIASES: usize = 10_000;
/// The most parser events that aliases may repeat in one input.
pub const MAX_ALIAS_EVENTS: usize = 200_000;

/// Input that cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot be read: {0}")]
    Read(#[from] std::io::Error),
    #[error("is larger than the limit of {} MiB; split it", MAX_BYTES >> 20)]
    TooLarge,
    #[error("is not UTF-8 or UTF-16 text; save it as UTF-8")]
    Encoding,
    #[error("{message}")]
    Syntax { line: Option<usize>, message: String },
    #[error("{message}")]
    Limit { line: Option<usize>, message: String },
}

impl Error {
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Syntax { line, .. } | Self::Limit { line, .. } => *line,
            _ => None,
        }
    }
}

/// One document, with aliases and merge keys expanded.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub value: Value,
    lines: HashMap<String, usize>,
}

impl Document {
    /// The line of a path such as `spec.rules[0].ttl`, or of its nearest ancestor that exists.
    pub fn line(&self, mut path: &str) -> usize {
        loop {
            match self.lines.get(path) {
                Some(line) => return *line,
                None if path.is_empty() => return 1,
                None => path = &path[..path.rfind(['.', '[']).unwrap_or(0)],
            }
        }
    }
}

/// Reads all documents, less the empty ones.
pub fn read(input: impl Read) -> Result<Vec<Document>, Error> {
    parse(&read_text(input)?)
}

/// The same, where a document with a mistake of syntax spoils only itself.
pub fn read_each(input: impl Read) -> Result<Vec<Result<Document, Error>>, Error> {
    let text = read_text(input)?;
    let first = match parse(&text) {
        Err(error @ Error::Syntax { .. }) => error,
        whole => return Ok(whole?.into_iter().map(Ok).collect()),
    };
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let starts_document =
        |line: &str| line.strip_prefix("---").is_some_and(|rest| rest.starts_with(char::is_whitespace));
    let (mut all, mut above, mut values) = (Vec::new(), 0, 0);
    for part in lines.chunk_by(|_, next| !starts_document(next)) {
        match parse(&part.concat()) {
            Ok(documents) => all.extend(documents.into_iter().map(|mut document| {
                document.lines.values_mut().for_each(|line| *line += above);
                values += document.lines.len();
                Ok(document)
            })),
            Err(Error::Syntax { line, message }) => {
                all.push(Err(Error::Syntax { line: Some(above + line.unwrap_or(1)), message }));
            }
            Err(_) => return Err(first),
        }
        // The limit on aliases is one for the whole input.
        if values > text.len() + MAX_ALIAS_EVENTS {
            return Err(first);
        }
        above += part.len();
    }
    Ok(all)
}

fn read_text(input: impl Read) -> Result<String, Error> {
    let mut bytes = Vec::new();
    input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::TooLarge);
    }
    // A byte order mark overrides UTF-8: PowerShell's `>` writes UTF-16.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed { Err(Error::Encoding) } else { Ok(text.into_owned()) }
}

/// Parses all documents, less the empty ones.
pub fn parse(text: &str) -> Result<Vec<Document>, Error> {
    // The parser recurses, and unoptimised it needs more stack for `MAX_DEPTH` than a thread has by default.
    std::thread::scope(|scope| {
        let parser = std::thread::Builder::new().stack_size(32 << 20).spawn_scoped(scope, || parse_here(text))?;
        parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn parse_here(text: &str) -> Result<Vec<Document>, Error> {
    let options = serde_saphyr::options! {
        with_snippet: false,
        legacy_octal_numbers: true,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_aliases: MAX_ALIASES,
            enforce_alias_anchor_ratio: false,
            max_documents: MAX_BYTES,
            max_nodes: MAX_BYTES,
            max_events: MAX_BYTES,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_ALIAS_EVENTS },
    };
    let text = text.trim_start_matches('\u{feff}');
    let nodes: Vec<node::Located> =
        serde_saphyr::from_multiple_with_options(text, options).map_err(|e| syntax(&e, text))?;
    let documents = nodes.into_iter().map(|node| {
        let mut lines = HashMap::from([(String::new(), node::line(&node))]);
        Document { value: node.value.into_value(Some(""), &mut lines), lines }
    });
    Ok(documents.filter(|document| !document.value.is_null()).collect())
}

fn syntax(error: &serde_saphyr::Error, input: &str) -> Error {
    let line = error.location().and_then(|location| usize::try_from(location.line()).ok());
    // It cannot be seen, and the parser stumbles only on the next line.
    let mut near = input.lines().zip(1..).skip(line.unwrap_or(0).saturating_sub(2)).take(2);
    if let Some((_, line)) = near.find(|(text, _)| text.contains(":\u{a0}")) {
        let message = "a no-break space follows the colon, where YAML needs a plain one".to_owned();
        return Error::Syntax { line: Some(line), message };
    }
    if let Some(message) = broken_limit(error) {
        return Error::Limit { line, message };
    }
    let text = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    Error::Syntax { line, message: text.split(" at line ").next().unwrap_or_default().to_owned() }
}

fn broken_limit(error: &serde_saphyr::Error) -> Option<String> {
    match error.without_snippet() {
        serde_saphyr::Error::AliasError { error, .. } => broken_limit(error),
        serde_saphyr::Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            Some(format!("is nested deeper than the limit of {MAX_DEPTH} levels"))
        }
        serde_saphyr::Error::Budget { breach: BudgetBreach::Aliases { .. }, .. } => {
            Some(format!("has more than the limit of {MAX_ALIASES} aliases; split it"))
        }
        serde_saphyr::Error::AliasReplayLimitExceeded { .. } => {
            Some(format!("its aliases repeat more than the limit of {MAX_ALIAS_EVENTS} items; split it"))
        }
        _ => None,
    }
}

/// Writes one document, quoting whatever a YAML 1.1 reader such as kubectl would take for another type.
pub fn to_string(value: &impl Serialize) -> Result<String, serde_saphyr::ser::Error> {
    serde_saphyr::to_string(value)
}

/// One member of a mapping, on one line, as in `tug: {ref: true}`.
pub fn to_line(key: &str, value: &Value) -> Result<String, serde_saphyr::ser::Error> {
    // Only within a flow mapping is a string never spread over lines.
    let mapping = serde_saphyr::to_string(&serde_saphyr::FlowMap(BTreeMap::from([(key, value)])))?;
    let member = mapping.trim_end().strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    Ok(member.unwrap_or(&mapping).to_owned())
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let word = plain(word);
    let scored = candidates.into_iter().map(|candidate| (strsim::osa_distance(&word, &plain(candidate)), candidate));
    scored.min().filter(|(distance, _)| *distance <= (word.len() / 3).clamp(1, 4)).map(|(_, candidate)| candidate)
}
