//! Has the API server refuse edits to what cannot change, once the resource exists.
//!
//! The rules stand on the root, where they see the status, and where removing a field does not evade them. Those of
//! fields within lists and maps would be over the cost budget, so the controller alone guards those.

use std::collections::BTreeSet;

use krmgen_definition::{IdSource, NamePart};

use super::Draft;
use crate::cel;
use crate::config::{Reason, Rule};
use crate::schema::paths::Json;
use crate::schema::{Field, dotted};
use crate::targets::Targets;

/// The cost budget of a CRD is spent at about 300 comparisons of strings. The rest is for the user's rules.
const MOST_RULES: usize = 100;
const NOT_YET: &str = "!has(oldSelf.status) || !has(oldSelf.status.externalRef)";

pub fn freeze_fields(draft: &mut Draft<'_>, _: &Targets) {
    if draft.settings.crd.infer_validation == Some(false) {
        return;
    }
    let (schema, definition) = (&draft.kind.schema, &draft.kind.definition);
    let parts = definition.identity.forms.iter().flat_map(|form| &form.parts);
    let parts: BTreeSet<_> = parts.filter_map(NamePart::field).collect();
    let guard = if draft.is_reconciled() { format!("{NOT_YET} || ") } else { String::new() };
    let mut rules = Vec::new();
    schema.walk(schema.spec, &mut |along| {
        let names: Vec<_> = along.iter().map(|field| field.name.as_str()).collect();
        let (path, field) = (names.join("."), along[along.len() - 1]);
        let is_part = parts.contains(path.as_str());
        let unchanged = if definition.identity.id_field.as_ref() == Some(&path) {
            // A template makes the id in the name differ from that in the spec, so only the controller can compare them.
            if definition.identity.id_template.is_some() {
                return false;
            }
            same_id(&names, definition.identity.id == IdSource::Server || definition.identity.id_is_optional)
        } else if is_part || (is_immutable(draft, along) && !draft.settings.crd.allow_replacement) {
            same_value(&names)
        } else {
            return matches!(field.json(), Json::Object(_));
        };
        let rule = Rule {
            expression: format!("{guard}({unchanged})"),
            message: Some(format!(
                "cannot be changed{}",
                if guard.is_empty() { "" } else { " once the resource exists" }
            )),
            reason: Some(Reason::Forbidden),
            field_path: Some(format!(".spec.{path}")),
            ..Rule::default()
        };
        rules.extend(field.is_visible_to_cel().then_some(((along.len(), field.mapping().is_some()), rule)));
        false
    });
    rules.sort_by_key(|(rank, _)| *rank);
    if rules.len() > MOST_RULES {
        let cause = format!("only {MOST_RULES} of its {} immutable fields fit the API server's budget", rules.len());
        draft.warnings.push(draft.place(&["message"]).says(cause, "the controller still blocks edits to the others"));
    }
    draft.kind.schema.rules = rules.into_iter().take(MOST_RULES).map(|(_, rule)| rule).collect();
}

/// Whether the last of `along` stands for a proto field that is immutable, or that lies in one.
fn is_immutable(draft: &Draft<'_>, along: &[&Field]) -> bool {
    let proto: Vec<_> = along.iter().filter_map(|field| field.mapping()).flat_map(|to| to.path.clone()).collect();
    let is_mapped = along.last().and_then(|field| field.mapping()).is_some_and(|to| !to.path.is_empty());
    let rules = &draft.kind.definition.rules;
    is_mapped && (0..proto.len()).any(|end| rules.of(&dotted(&proto[..=end]), &proto[end]).immutable)
}

/// A test of whether `root` has the spec field at `names`, and its value.
fn select(root: &str, names: &[&str]) -> (String, String) {
    let mut value = format!("{root}.spec");
    let mut tests = vec![format!("has({value})")];
    for name in names {
        value = format!("{value}.{}", cel::escape(name));
        tests.push(format!("has({value})"));
    }
    (tests.join(" && "), value)
}

fn same_value(names: &[&str]) -> String {
    let ((has, value), (had, old)) = (select("self", names), select("oldSelf", names));
    format!("{has} ? {had} && {value} == {old} : !({had})")
}

/// The id may be spelt out or left out, as long as it stays the one that the resource has.
fn same_id(names: &[&str], is_remembered: bool) -> String {
    let ((has, id), (had, old)) = (select("self", names), select("oldSelf", names));
    let name = "oldSelf.status.externalRef";
    let without = if is_remembered {
        "true".to_owned()
    } else {
        format!("!({had}) || {name}.endsWith('/' + self.metadata.name)")
    };
    format!("{has} ? {had} && {id} == {old} || {name} == {id} || {name}.endsWith('/' + {id}) : {without}")
}
