//! A plan for a pull request. All that comes from a manifest or a service stands in code, where it is only text.

use super::change::{Access, Change};
use super::report::Report;
use super::text::{details, one_line, verb};

/// GitHub refuses a comment of over 65,536 characters. Diffs that would not fit are left out.
const MOST_BYTES: usize = 60_000;

pub fn render(report: &Report) -> String {
    let mut parts = vec![format!("### Plan: {}\n", report.summary())];
    let destroyed: Vec<_> = report.changes.iter().filter(|change| change.destroys).map(destruction).collect();
    if !destroyed.is_empty() {
        parts.push(format!("> [!CAUTION]\n> **This destroys data.**\n>\n{}", destroyed.concat()));
    }
    let access: Vec<_> = report.changes.iter().flat_map(|change| &change.access).map(access_row).collect();
    if !access.is_empty() {
        parts.push(format!("| Who | Change | Role | On | Only if |\n|---|---|---|---|---|\n{}", access.concat()));
    }
    let mut room = MOST_BYTES.saturating_sub(parts.iter().map(String::len).sum());
    let mut diffs: Vec<_> = report.changes.iter().filter_map(|change| Some((change, verb(change)?))).collect();
    // What needs a person comes first, and so is the last to be left out.
    diffs.sort_by_key(|(_, (sign, _))| *sign != '!');
    let mut left_out = 0;
    for diff in diffs.into_iter().map(|(change, (sign, verb))| folded(change, sign, verb)) {
        if let Some(rest) = room.checked_sub(diff.len() + 1) {
            room = rest;
            parts.push(diff);
        } else {
            left_out += 1;
        }
    }
    parts.extend((left_out > 0).then(|| format!("**{left_out} more objects do not fit.** `-o text` shows all.\n")));
    parts.extend(report.notes.iter().map(|note| format!("{note}\n")));
    parts.join("\n")
}

/// Markdown is still read within `<code>`, so all its punctuation is written as character references.
fn code(text: &str) -> String {
    let is_plain = |c: char| !c.is_ascii_punctuation() || "-./:,=@()".contains(c);
    let escape = |c: char| if is_plain(c) { c.to_string() } else { format!("&#{};", u32::from(c)) };
    format!("<code>{}</code>", one_line(text).chars().map(escape).collect::<String>())
}

fn subject(change: &Change) -> String {
    let resource = change.resource_name.as_ref().map(|name| format!(" ({})", code(name))).unwrap_or_default();
    format!("{}{resource}", code(&change.subject()))
}

fn destruction(change: &Change) -> String {
    let renamed = change.renamed_to.as_ref().map(|name| format!(", renamed to {}: the data does not move", code(name)));
    format!("> - {} {}{}\n", verb(change).map_or("", |(_, verb)| verb), subject(change), renamed.unwrap_or_default())
}

fn access_row(Access { gains, member, role, on, condition }: &Access) -> String {
    let (change, condition) = (if *gains { "**gains**" } else { "loses" }, condition.as_deref().map(code));
    format!("| {} | {change} | {} | {} | {} |\n", code(member), code(role), code(on), condition.unwrap_or_default())
}

/// Each line of the block starts with a sign, so none can close it.
fn folded(change: &Change, sign: char, verb: &str) -> String {
    let lines: Vec<_> =
        details(change).into_iter().map(|(sign, line)| format!("{sign} {}\n", line.trim_start())).collect();
    let block = if lines.is_empty() { String::new() } else { format!("```diff\n{}```\n", lines.concat()) };
    let open = if sign == '!' { " open" } else { "" };
    format!("<details{open}><summary><b>{verb}</b> {}</summary>\n\n{block}\n</details>\n", subject(change))
}
