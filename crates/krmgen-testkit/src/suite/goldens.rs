//! What a fixture did, as text that is the same in every run, and its comparison with the files.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::LazyLock;

use krmgen_definition::Definition;
use krmgen_mock::Call;
use regex::{Captures, Regex};
use serde_json::{Value, json};
use similar::TextDiff;

use super::Failure;
use super::settings::Goldens;

const FILES: [&str; 2] = ["calls.golden.txt", "object.golden.yaml"];
const REMEDY: &str = "if that is right, run the test with WRITE_GOLDEN_OUTPUT=1 and commit what it writes";

/// What the controller or the mock makes up. Each group is named after its placeholder.
static MADE_UP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u)
        (?<uuid>[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})
        | (?<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z)
        # In a field of bytes, the twelve digits are in base64.
        | (?<number>\b\d{12}\b | \b([MNO][DTjz][AEIMQUYcgk][w-z0-5]){4}\b)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The lines of one step. Polls are left out, and a read that repeats shows once.
pub(super) fn step(name: &str, calls: &[Call], definition: &Definition) -> String {
    let mut lines = vec![format!("# {name}\n")];
    for call in calls {
        let mut polls = definition.polls().map(|poll| poll.name.as_str()).chain(definition.waits());
        let is_poll = call.short_method() == "GetOperation" || polls.any(|poll| poll == call.method);
        let line = line(call);
        if !is_poll && (call.write || !lines.contains(&line)) {
            lines.push(line);
        }
    }
    lines.concat()
}

pub(super) fn line(call: &Call) -> String {
    let subject = if call.write { call.request.to_string() } else { call.name.clone().unwrap_or_default() };
    format!("{} {} {subject}\n", call.short_method(), call.code)
}

/// What the controller wrote to the object, less its private record. The generation stands for the spec.
pub(super) fn object(object: &Value) -> Result<String, Failure> {
    let metadata = &object["metadata"];
    let mut shown = json!({
        "metadata": {"name": metadata["name"], "generation": metadata["generation"], "finalizers": metadata["finalizers"]},
        "status": object["status"],
    });
    shown["status"].as_object_mut().map(|status| status.remove("syncRecord"));
    for condition in shown["status"]["conditions"].as_array_mut().into_iter().flatten() {
        condition.as_object_mut().map(|condition| condition.remove("lastTransitionTime"));
    }
    krmgen_yaml::to_string(&shown).map_err(|error| Failure::Check(format!("cannot show the object: {error}")))
}

/// Hides the ids, times and numbers that are not in the fixture's `manifests`.
pub(super) fn hide_made_up(text: &str, manifests: &str) -> String {
    let hide = |found: &Captures<'_>| match MADE_UP.capture_names().flatten().find(|name| found.name(name).is_some()) {
        Some(name) if !manifests.contains(&found[0]) => format!("${{{name}}}"),
        _ => found[0].to_owned(),
    };
    MADE_UP.replace_all(text, hide).into_owned()
}

/// `texts` are those of the calls and of the object.
pub(super) fn compare(folder: &Path, texts: &[String; 2], mode: Goldens) -> Result<(), Failure> {
    let paths = FILES.map(|file| folder.join(file));
    let is_first = mode == Goldens::Compare && !paths.iter().any(|path| path.exists());
    for (path, text) in paths.iter().zip(texts) {
        match fs::read_to_string(path) {
            Ok(golden) if golden.lines().eq(text.lines()) => {}
            _ if is_first || mode == Goldens::Rewrite => {
                fs::write(path, text).map_err(|error| Failure::file(path, error))?;
            }
            Ok(golden) => {
                return Err(Failure::file(path, format!("the run differs; {REMEDY}\n{}", diff(&golden, text))));
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Err(Failure::file(
                    path,
                    "it is missing; run the test with WRITE_GOLDEN_OUTPUT=1, and commit it",
                ));
            }
            Err(error) => return Err(Failure::file(path, error)),
        }
    }
    if is_first {
        eprintln!("recorded the first goldens in {}; review and commit them", folder.display());
    }
    Ok(())
}

fn diff(golden: &str, actual: &str) -> String {
    let golden = golden.replace("\r\n", "\n");
    TextDiff::from_lines(golden.as_str(), actual).unified_diff().header("golden", "run").to_string()
}
