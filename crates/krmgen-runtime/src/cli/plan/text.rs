//! A plan for a terminal. Each line starts as in a diff, so that a `diff` code block colours them too.

use anstyle::{AnsiColor, Style};
use serde_json::Value;

use super::change::{Change, Verdict};
use super::report::Report;
use crate::message::join;
use crate::plan::{Cause, Difference};

const LONGEST_PATH: usize = 256;

/// The sign and the words for what happens. None for what is not worth a line.
pub fn verb(change: &Change) -> Option<(char, &'static str)> {
    Some(match change.action {
        Verdict::Create => ('+', "create"),
        Verdict::Update if change.adopts => ('~', "adopt and update"),
        Verdict::Update => ('~', "update"),
        Verdict::Replace => ('-', "delete, then create"),
        Verdict::Delete => ('-', "delete"),
        Verdict::Abandon => ('~', "abandon"),
        Verdict::Blocked => ('!', "blocked"),
        Verdict::None if change.adopts => ('~', "adopt"),
        Verdict::None if !change.warnings.is_empty() => (' ', "unchanged"),
        Verdict::Skipped if change.unknown_kind => ('!', "skipped"),
        Verdict::None | Verdict::Skipped => return None,
    })
}

/// What stands under a change's heading.
pub fn details(change: &Change) -> Vec<(char, String)> {
    let sign = if matches!(change.action, Verdict::Blocked | Verdict::Skipped) { '!' } else { '#' };
    let mut lines: Vec<_> =
        change.reason.iter().flat_map(|it| it.lines()).map(|line| (sign, format!("  {line}"))).collect();
    if let Some(body) = change.body.as_ref().filter(|_| change.diff.is_empty()) {
        leaves("", body, &mut lines);
    }
    for Difference { path, actual, desired, cause, .. } in &change.diff {
        let note = if *cause == Cause::Unproven { "  (cannot be read, so it is sent)" } else { "" };
        if !actual.is_null() {
            lines.push(('-', format!("  {path}: {actual}")));
        } else if desired.is_null() {
            lines.push(('-', format!("  {path}")));
        }
        if !desired.is_null() {
            lines.push(('+', format!("  {path}: {desired}{note}")));
        }
    }
    let lost = change.access.iter().filter(|_| change.action == Verdict::Delete);
    lines.extend(lost.map(|it| ('-', format!("  {} for {}", it.role, it.member))));
    let notes = [
        change.renamed_from.as_ref().map(|name| format!("renamed from {name}")),
        change.renamed_to.as_ref().map(|name| format!("renamed to {name}")),
        (!change.known_after.is_empty()).then(|| format!("takes values from {}", change.known_after.join(", "))),
        change.digest.as_ref().map(|digest| format!("digest: {digest}")),
    ];
    lines.extend(change.warnings.iter().chain(notes.iter().flatten()).map(|note| ('#', format!("  {note}"))));
    lines.into_iter().map(|(sign, line)| (sign, one_line(&line))).collect()
}

/// Also without the marks that reorder text, by which a manifest could make a line read as another.
pub fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'), " ")
}

fn leaves(path: &str, value: &Value, lines: &mut Vec<(char, String)>) {
    match value {
        // Each line repeats the path, so what lies beneath a long one stays on a single line.
        _ if path.len() > LONGEST_PATH => lines.push(('+', format!("  {path}: {value}"))),
        Value::Object(members) if !members.is_empty() || path.is_empty() => {
            members.iter().for_each(|(name, member)| leaves(&join(path, name), member, lines));
        }
        Value::Array(items) if items.iter().any(Value::is_object) => {
            items.iter().enumerate().for_each(|(index, item)| leaves(&format!("{path}[{index}]"), item, lines));
        }
        leaf => lines.push(('+', format!("  {path}: {leaf}"))),
    }
}

pub fn block(change: &Change, (sign, verb): (char, &str)) -> String {
    let resource = change.resource_name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    let warning = change.destroys.then(|| ('-', "  DESTROYS THE RESOURCE AND ITS DATA".to_owned()));
    let heading = (sign, one_line(&format!("{verb} {}{resource}", change.subject())));
    let paint = |(sign, line): (char, String)| {
        let style = match sign {
            '+' => AnsiColor::Green.on_default(),
            '-' => AnsiColor::Red.on_default(),
            '~' => AnsiColor::Yellow.on_default(),
            '!' => AnsiColor::Magenta.on_default(),
            _ => Style::new(),
        };
        format!("{style}{sign} {line}{style:#}\n")
    };
    [heading].into_iter().chain(warning).chain(details(change)).map(paint).collect()
}

pub fn render(report: &Report) -> String {
    let mut parts: Vec<_> = report.changes.iter().filter_map(|change| Some(block(change, verb(change)?))).collect();
    let summary = format!("Plan: {}.", report.summary());
    parts.push(report.notes.iter().copied().chain([summary.as_str(), ""]).collect::<Vec<_>>().join("\n"));
    parts.join("\n")
}
