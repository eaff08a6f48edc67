//! The YAML form of faults.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use krmgen_kind::call::Code;
use krmgen_yaml::Document;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Fault, Faults, HttpReply, RateLimit};

/// Everything that is wrong with a faults file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub struct FaultsError {
    /// The faults file.
    pub path: PathBuf,
    /// All that were found, and never none.
    pub mistakes: Vec<Mistake>,
}

/// One thing that is wrong with a faults file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Mistake {
    /// Counted from 1. None where no line is known.
    pub line: Option<usize>,
    /// What is wrong there.
    pub message: String,
}

impl fmt::Display for FaultsError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.mistakes.iter().map(|Mistake { line, message }| {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            format!("{}{line}: {message}", self.path.display())
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

impl Faults {
    /// Reads a YAML or JSON file. The faults of several documents add up.
    pub fn read(path: &Path) -> Result<Self, FaultsError> {
        let failure = |mistakes| FaultsError { path: path.to_owned(), mistakes };
        let documents = File::open(path).map_err(krmgen_yaml::Error::from).and_then(krmgen_yaml::read);
        let documents = documents.map_err(|e| failure(vec![Mistake { line: e.line(), message: e.to_string() }]))?;
        let (mut faults, mut mistakes) = (Self::default(), Vec::new());
        for document in &documents {
            Reader { document, mistakes: &mut mistakes }.file(&mut faults);
        }
        mistakes.sort_by_key(|mistake| mistake.line);
        if mistakes.is_empty() { Ok(faults) } else { Err(failure(mistakes)) }
    }
}

/// A key, and how to store its value or say what was expected.
type Setting<T> = (&'static str, fn(&mut T, &Value) -> Result<(), &'static str>);

const TEXT: &str = "text";
const WHOLE: &str = "a whole number, not negative";
const FLAG: &str = "true or false";

const FILE: &[Setting<Faults>] = &[
    ("seed", |file, value| typed(value, WHOLE).map(|seed| file.seed = seed)),
    ("faults", |_, value| typed::<Vec<Value>>(value, "a list of faults").map(drop)),
];

const FAULT: &[Setting<Fault>] = &[
    ("method", |f, value| typed(value, TEXT).map(|value| f.method = value)),
    ("name", |f, value| typed(value, TEXT).map(|value| f.name = value)),
    ("skip", |f, value| typed(value, WHOLE).map(|value| f.skip = value)),
    ("count", |f, value| typed(value, WHOLE).map(|value| f.count = value)),
    ("probability", |f, value| probability(value).map(|value| f.probability = Some(value))),
    ("rateLimit", |f, value| rate_limit(value).map(|value| f.rate_limit = Some(value))),
    ("code", |f, value| code(value).map(|value| f.code = Some(value))),
    ("message", |f, value| typed(value, TEXT).map(|value| f.message = value)),
    ("retryAfter", |f, value| duration(value).map(|value| f.retry_after = Some(value))),
    ("violations", |f, value| typed(value, "a map of request fields to texts").map(|value| f.violations = value)),
    ("reason", |f, value| typed(value, TEXT).map(|value| f.reason = value)),
    ("metadata", |f, value| typed(value, "a map of texts").map(|value| f.metadata = value)),
    ("preconditions", |f, value| typed(value, "a map of subjects to texts").map(|value| f.preconditions = value)),
    ("quotas", |f, value| typed(value, "a map of subjects to texts").map(|value| f.quotas = value)),
    ("help", |f, value| typed(value, "a map of URLs to texts").map(|value| f.help = value)),
    ("delay", |f, value| duration(value).map(|value| f.delay = Some(value))),
    ("hang", |f, value| typed(value, FLAG).map(|value| f.hang = value)),
    ("dropConnection", |f, value| typed(value, FLAG).map(|value| f.drop_connection = value)),
    ("afterCommit", |f, value| typed(value, FLAG).map(|value| f.after_commit = value)),
    ("httpReply", |f, value| http_reply(value).map(|value| f.http_reply = Some(value))),
    ("operationCode", |f, value| code(value).map(|value| f.operation_code = Some(value))),
    ("operationDuration", |f, value| duration(value).map(|value| f.operation_duration = Some(value))),
    ("operationPolls", |f, value| typed(value, WHOLE).map(|value| f.operation_polls = value)),
    ("operationExpired", |f, value| typed(value, FLAG).map(|value| f.operation_expired = value)),
    ("staleReads", |f, value| typed(value, WHOLE).map(|value| f.stale_reads = value)),
    ("pageSize", |f, value| typed(value, WHOLE).map(|value| f.page_size = value)),
    ("emptyPages", |f, value| typed(value, FLAG).map(|value| f.empty_pages = value)),
    ("rewrite", |f, value| typed(value, "a map of proto paths to values").map(|value| f.rewrite = value)),
    ("ignore", |f, value| typed(value, "a list of proto paths").map(|value| f.ignore = value)),
];

struct Reader<'a> {
    document: &'a Document,
    mistakes: &'a mut Vec<Mistake>,
}

impl Reader<'_> {
    fn file(&mut self, file: &mut Faults) {
        let root = &self.document.value;
        self.object(root, "", FILE, file);
        for (index, value) in root["faults"].as_array().into_iter().flatten().enumerate() {
            let (path, known, mut fault) = (format!("faults[{index}]"), self.mistakes.len(), Fault::default());
            self.object(value, &path, FAULT, &mut fault);
            if let Some(message) = contradiction(&fault).filter(|_| self.mistakes.len() == known) {
                self.report(&path, message.to_owned());
            }
            file.faults.push(fault);
        }
    }

    fn object<T>(&mut self, value: &Value, path: &str, settings: &[Setting<T>], target: &mut T) {
        let keys = || settings.iter().map(|(key, _)| *key);
        let listed = || keys().collect::<Vec<_>>().join(", ");
        let Some(object) = value.as_object() else {
            return self.report(path, format!("expected a map with some of the keys {}", listed()));
        };
        for (key, value) in object {
            let mistake = match settings.iter().find(|(known, _)| known == key) {
                Some(_) if value.is_null() => None,
                Some((_, store)) => {
                    store(target, value).err().map(|type_| format!("{key} must be {type_}, not {value}"))
                }
                None => Some(match krmgen_yaml::closest(key, keys()) {
                    Some(meant) => format!("unknown key {key}; did you mean {meant}?"),
                    None => format!("unknown key {key}; the keys are {}", listed()),
                }),
            };
            if let Some(message) = mistake {
                self.report(&crate::fields::join(path, key), message);
            }
        }
    }

    fn report(&mut self, path: &str, message: String) {
        self.mistakes.push(Mistake { line: Some(self.document.line(path)), message });
    }
}

fn contradiction(fault: &Fault) -> Option<&'static str> {
    let Fault { method, name, skip, count, probability, message, after_commit, .. } = fault.clone();
    let has_details =
        fault.reason.is_some() || [&fault.preconditions, &fault.quotas, &fault.help].iter().any(|map| !map.is_empty());
    if *fault == (Fault { method, name, skip, count, probability, message, after_commit, ..Fault::default() }) {
        Some("this fault does nothing; give it an effect, such as code or delay")
    } else if u8::from(fault.code.is_some()) + u8::from(fault.hang) + u8::from(fault.drop_connection) > 1 {
        Some("a call can fail in one way only; keep one of code, hang and dropConnection")
    } else if fault.retry_after.is_some() && fault.code.is_none() && fault.rate_limit.is_none() {
        Some("retryAfter goes with an error; add a code")
    } else if !fault.violations.is_empty() && fault.code.is_none() {
        Some("violations go with an error; add a code")
    } else if has_details && fault.code.or(fault.operation_code).is_none() {
        Some("reason, preconditions, quotas and help go with an error; add a code")
    } else if !fault.metadata.is_empty() && fault.reason.is_none() {
        Some("metadata goes with a reason; add one")
    } else {
        None
    }
}

fn typed<T: DeserializeOwned>(value: &Value, expected: &'static str) -> Result<T, &'static str> {
    T::deserialize(value).map_err(|_| expected)
}

fn http_reply(value: &Value) -> Result<HttpReply, &'static str> {
    const EXPECTED: &str = "a map with some of status (200 to 599), headers, body, padTo and truncate";
    let reply: HttpReply = typed(value, EXPECTED)?;
    let is_header = |(name, value): (&String, &String)| {
        http::HeaderName::try_from(name).is_ok() && http::HeaderValue::try_from(value).is_ok()
    };
    let is_valid =
        reply.status.is_none_or(|status| (200..600).contains(&status)) && reply.headers.iter().all(is_header);
    if is_valid { Ok(reply) } else { Err(EXPECTED) }
}

fn probability(value: &Value) -> Result<f64, &'static str> {
    value.as_f64().filter(|chance| (0.0..=1.0).contains(chance)).ok_or("a number from 0 to 1")
}

fn rate_limit(value: &Value) -> Result<RateLimit, &'static str> {
    let parsed = value.as_str().and_then(|text| text.split_once('/')).and_then(|(calls, per)| {
        let per = duration(&per.trim().into()).ok().filter(|per| !per.is_zero())?;
        Some(RateLimit { calls: calls.trim().parse().ok()?, per })
    });
    parsed.ok_or("a number of calls and a period, such as 20/1s or 600/1m")
}

fn code(value: &Value) -> Result<Code, &'static str> {
    const EXPECTED: &str = "the name of a gRPC error code, such as UNAVAILABLE or NOT_FOUND";
    typed(value, EXPECTED).and_then(|code| if code == Code::Ok { Err(EXPECTED) } else { Ok(code) })
}

fn duration(value: &Value) -> Result<Duration, &'static str> {
    let in_unit = |(unit, seconds): (&str, f64)| {
        let number: f64 = value.as_str()?.strip_suffix(unit)?.trim().parse().ok()?;
        Duration::try_from_secs_f64(number * seconds).ok()
    };
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
    units.into_iter().find_map(in_unit).ok_or("a number and a unit, such as 250ms, 2s, 5m or 3h")
}
