//! A plan for programs and for people.

use anstyle::{AnsiColor, Style};
use krmgen_kind::call::Code;
use krmgen_kind::hooks::ErrorClass;
use serde::Serialize;
use serde_json::Value;

use super::error::FAILED;
use crate::catalog::LoadedKind;
use crate::cloud::Failure;
use crate::message::{join, top_field};
use crate::plan::{Action, Cause, Desired, Difference, Location, Observed, Plan};

const LONGEST_PATH: usize = 256;
const OFFLINE: &str = "Without --live, removed fields and server-assigned ids were not checked.";

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Create,
    Update,
    None,
    Blocked,
    /// Not our kind, or a legacy controller's object.
    #[default]
    Skipped,
}

/// What would become of one manifest.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    name: String,
    pub action: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_name: Option<String>,
    fields: Vec<String>,
    diff: Vec<Difference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// With `--validate`, whether the service has accepted all calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    validated: Option<bool>,
    #[serde(skip)]
    unfound: Option<Unfound>,
}

/// A refusal for something that does not exist, which another change may yet create.
struct Unfound {
    reason: String,
    /// The parent and the body, as JSON.
    mentions: String,
}

#[derive(Serialize)]
pub struct Report {
    changes: Vec<Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<&'static str>,
}

impl Change {
    pub fn new(kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self { kind: kind.into(), namespace: namespace.map(Into::into), name: name.into(), ..Self::default() }
    }

    /// Drops what was to be sent.
    pub fn block(&mut self, reason: String) {
        (self.action, self.reason) = (Verdict::Blocked, Some(reason));
        (self.fields, self.diff, self.body, self.validated, self.unfound) = Default::default();
    }

    pub fn describe(&mut self, kind: &LoadedKind, desired: &Desired, observed: &Observed, plan: &Plan) {
        self.warnings.extend(plan.warnings.iter().chain(&plan.unsent).chain(&plan.news).cloned());
        match &plan.action {
            Action::Nothing => self.action = Verdict::None,
            Action::Undelete => {
                self.action = Verdict::Create;
                self.warnings.push("the resource was deleted; it is undeleted, and then updated if it differs".into());
            }
            Action::Create(body) => {
                self.action = Verdict::Create;
                self.fields = body.fields().map(|(field, _)| field.json_name().to_owned()).collect();
                self.body = Some(desired.secrets.show_resource(kind, body));
            }
            Action::Update(update) => {
                self.action = if observed.actual.is_some() { Verdict::Update } else { Verdict::Create };
                let differs =
                    |name: &str| update.differences.iter().any(|difference| top_field(&difference.field) == name);
                let fields = kind.message.fields().filter(|field| differs(field.name()));
                self.fields = fields.map(|field| field.json_name().to_owned()).collect();
                self.body = Some(desired.secrets.show_resource(kind, &update.body));
                self.diff.clone_from(&update.differences);
            }
        }
    }

    /// Takes in the service's answer to `--validate`: why calls were not judged, or its refusal.
    pub fn judge(&mut self, answer: Result<Vec<String>, Failure>, location: &Location) {
        match answer {
            Ok(_) if self.action == Verdict::None => {}
            Ok(gaps) => {
                self.validated = Some(gaps.is_empty());
                self.warnings.extend(gaps.iter().map(|gap| format!("not validated: {gap}")));
            }
            Err(failure) if failure.class == ErrorClass::Transient || failure.error.unsent => {
                self.block(format!("cannot validate it: {failure}"));
            }
            Err(failure) if failure.error.code == Code::NotFound => {
                let mentions = serde_json::json!([location.parent.as_ref().map(ToString::to_string), self.body]);
                self.unfound = Some(Unfound { reason: refusal(&failure), mentions: mentions.to_string() });
            }
            Err(failure) => self.block(refusal(&failure)),
        }
    }

    /// The lines for people, each starting as in a diff so that a `diff` code block colours them.
    fn lines(&self) -> Vec<(char, String)> {
        let (sign, verb) = match self.action {
            Verdict::Create => ('+', "create"),
            Verdict::Update => ('~', "update"),
            Verdict::Blocked => ('!', "blocked"),
            Verdict::None if !self.warnings.is_empty() => (' ', "unchanged"),
            Verdict::None | Verdict::Skipped => return Vec::new(),
        };
        let namespace = self.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        let resource = self.resource_name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
        let mut lines = vec![(sign, format!("{verb} {} {namespace}{}{resource}", self.kind, self.name))];
        lines.extend(self.reason.iter().flat_map(|reason| reason.lines()).map(|line| ('!', format!("  {line}"))));
        if let Some(body) = self.body.as_ref().filter(|_| self.diff.is_empty()) {
            leaves("", body, &mut lines);
        }
        for Difference { path, actual, desired, cause, .. } in &self.diff {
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
        lines.extend(self.warnings.iter().map(|warning| ('#', format!("  {warning}"))));
        lines
    }
}

fn refusal(failure: &Failure) -> String {
    format!("the service refuses it: {failure}")
}

/// The service cannot judge a change that needs a resource which the same plan creates.
fn settle_unfound(changes: &mut [Change]) {
    let created = changes.iter().filter(|change| change.action == Verdict::Create);
    let created: Vec<_> = created.filter_map(|change| change.resource_name.clone()).collect();
    for change in changes {
        let Some(Unfound { reason, mentions }) = change.unfound.take() else { continue };
        let is_needed = |name: &&String| {
            change.resource_name.as_ref() != Some(*name)
                && ['"', '/'].iter().any(|end| mentions.contains(&format!("{name}{end}")))
        };
        if let Some(needed) = created.iter().find(is_needed) {
            change.validated = Some(false);
            change.warnings.push(format!("not validated: it needs {needed}, which does not exist yet"));
        } else {
            change.block(reason);
        }
    }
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

impl Report {
    pub fn new(mut changes: Vec<Change>, live: bool) -> Self {
        settle_unfound(&mut changes);
        Self { changes, notes: (!live).then_some(OFFLINE).into_iter().collect() }
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.changes.iter().filter(|change| change.action == verdict).count()
    }

    pub fn exit_code(&self) -> u8 {
        if self.count(Verdict::Blocked) > 0 {
            FAILED
        } else {
            u8::from(self.count(Verdict::Create) + self.count(Verdict::Update) > 0)
        }
    }

    pub fn json(&self) -> String {
        let json = serde_json::to_string_pretty(self).expect("a report has only string keys");
        // Control characters that JSON lets through would be stripped with the colours.
        json.replace('\u{7f}', "\\u007f") + "\n"
    }

    pub fn text(&self) -> String {
        let paint = |(sign, line): (char, String)| {
            let style = match sign {
                '+' => AnsiColor::Green.on_default(),
                '-' => AnsiColor::Red.on_default(),
                '~' => AnsiColor::Yellow.on_default(),
                '!' => AnsiColor::Magenta.on_default(),
                _ => Style::new(),
            };
            format!("{style}{sign} {}{style:#}\n", line.replace(char::is_control, " "))
        };
        let blocks = self.changes.iter().map(Change::lines).filter(|lines| !lines.is_empty());
        let mut parts: Vec<String> = blocks.map(|lines| lines.into_iter().map(paint).collect()).collect();
        let [create, update, none, blocked, skipped] =
            [Verdict::Create, Verdict::Update, Verdict::None, Verdict::Blocked, Verdict::Skipped]
                .map(|verdict| self.count(verdict));
        let summary = format!(
            "Plan: {create} to create, {update} to update, {none} unchanged, {blocked} blocked, {skipped} skipped."
        );
        parts.push(self.notes.iter().copied().chain([summary.as_str(), ""]).collect::<Vec<_>>().join("\n"));
        parts.join("\n")
    }
}
