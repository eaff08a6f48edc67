//! What would become of one object.

use krmgen_kind::call::Code;
use krmgen_kind::hooks::ErrorClass;
use serde::Serialize;
use serde_json::Value;

use super::unknown::{Unknowns, has_unknown};
use crate::catalog::LoadedKind;
use crate::cloud::Failure;
use crate::iam::Entry;
use crate::message::top_field;
use crate::plan::{Action, Desired, Difference, Location, Observed, Plan};

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Create,
    Update,
    /// Delete, then create.
    Replace,
    Delete,
    /// The object goes, and its resource stays.
    Abandon,
    None,
    Blocked,
    /// Not our kind, or a legacy controller's object.
    #[default]
    Skipped,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// Empty for a document that cannot be read, whose name is its file's.
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub name: String,
    pub action: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_name: Option<String>,
    fields: Vec<String>,
    pub diff: Vec<Difference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub access: Vec<Access>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub destroys: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub adopts: bool,
    /// Whether it is of a kind under our domain that is not built in.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unknown_kind: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
    /// The objects whose creates will tell the values that are not known yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub known_after: Vec<String>,
    /// What approves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// With `--validate`, whether the service has accepted all calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    validated: Option<bool>,
    #[serde(skip)]
    unfound: Option<Unfound>,
}

/// A role that a member gains or loses.
#[derive(Clone, Serialize)]
pub struct Access {
    pub gains: bool,
    pub member: String,
    pub role: String,
    /// The resource whose policy it is.
    pub on: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
}

impl Access {
    pub fn lacks_googles_prefix(&self) -> bool {
        let member = self.member.as_str();
        !member.contains(':') && !has_unknown(member) && !["allUsers", "allAuthenticatedUsers"].contains(&member)
    }

    /// None for an entry that grants nothing.
    pub fn of(entry: &Entry, gains: bool, on: &str) -> Option<Self> {
        let Entry::Grant { role, condition, member } = entry else { return None };
        let condition = condition.as_ref().map(|it| it.expression.clone());
        Some(Self { gains, member: member.clone(), role: role.clone(), on: on.to_owned(), condition })
    }

    pub fn is_same_grant(&self, other: &Self) -> bool {
        (&self.role, &self.on, &self.condition) == (&other.role, &other.on, &other.condition)
            && self.member.eq_ignore_ascii_case(&other.member)
    }
}

/// A refusal for something that does not exist, which another change may yet create.
struct Unfound {
    reason: String,
    /// The parent and the body, as JSON.
    mentions: String,
}

impl Change {
    pub fn new(kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self { kind: kind.into(), namespace: namespace.map(Into::into), name: name.into(), ..Self::default() }
    }

    /// Such as `LibraryBook default/dune`.
    pub fn subject(&self) -> String {
        let namespace = self.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        format!("{} {namespace}{}", self.kind, self.name).trim_start().to_owned()
    }

    /// Drops what was to be sent.
    pub fn block(&mut self, reason: String) {
        (self.action, self.reason) = (Verdict::Blocked, Some(reason));
        (self.fields, self.diff, self.body, self.validated, self.unfound) = Default::default();
        (self.access, self.destroys, self.adopts, self.digest) = Default::default();
    }

    /// Puts words in place of the stand-ins. A plan that has any cannot be approved ahead.
    pub fn mark_unknown(&mut self, unknowns: &Unknowns) {
        let access = self.access.iter_mut().flat_map(|it| [&mut it.member, &mut it.on]);
        for text in access.chain(&mut self.resource_name).chain(&mut self.reason).chain(&mut self.warnings) {
            unknowns.mark(text, &mut self.known_after);
        }
        for value in self.diff.iter_mut().map(|it| &mut it.desired).chain(&mut self.body) {
            unknowns.mark_json(value, &mut self.known_after);
        }
        self.digest.take_if(|_| !self.known_after.is_empty());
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
}

fn refusal(failure: &Failure) -> String {
    format!("the service refuses it: {failure}")
}

/// The service cannot judge a change that needs a resource which the same plan creates.
pub fn settle_unfound(changes: &mut [Change]) {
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
