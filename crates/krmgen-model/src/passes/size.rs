//! Keeps a CRD within what `kubectl apply` can store, and reports where its schema stops short.

use krmgen_definition::ObjectId;

use super::Draft;
use crate::config::{Rule, Validation};
use crate::schema::{Field, Schema, Type};
use crate::targets::Targets;

/// Bytes of JSON for the fields alone. The rest of 256 KiB is for descriptions, which the emitter trims to fit.
const BUDGET: usize = 220 << 10;
const DEEPEST: usize = 24;

pub fn fit_the_crd(draft: &mut Draft<'_>, _: &Targets) {
    let schema = &draft.kind.schema;
    let fits = |depth: usize| {
        let mut left = (BUDGET / (1 + draft.settings.crd.other_versions.len())).checked_sub(size_of(&schema.rules));
        let mut cut = false;
        for root in [schema.spec, schema.status] {
            spend(schema, root, depth, &mut Vec::new(), &mut left, &mut cut);
        }
        left.map(|_| cut)
    };
    let (depth, cut) = (1..=DEEPEST).rev().find_map(|depth| Some((depth, fits(depth)?))).unwrap_or((1, true));
    if cut {
        let cause =
            format!("the whole schema is too large for a CRD, so the API server checks only {depth} levels of it");
        let remedy =
            "the controller still checks and maps every field; `omit` or `type: json` on a large one makes room";
        draft.warnings.push(draft.place(&["message"]).says(cause, remedy));
        draft.kind.schema.max_depth = Some(depth);
        // A path has a dot before `spec` and before each field.
        let is_shown = |rule: &Rule| rule.field_path.as_ref().is_none_or(|path| path.matches('.').count() <= depth + 1);
        draft.kind.schema.rules.retain(is_shown);
    }
}

fn size_of(rules: &[Rule]) -> usize {
    // Go's encoder writes each of these as a six-byte escape.
    let texts = rules.iter().map(|rule| serde_json::json!(rule).to_string());
    texts.map(|text| 32 + text.len() + 5 * text.matches(['<', '>', '&']).count()).sum()
}

fn size_of_checks(field: &Field) -> usize {
    let checks = &field.validation;
    let listed: usize = checks.allowed_values().into_iter().flatten().map(|value| value.to_string().len() + 1).sum();
    let keywords = if *checks == Validation::default() { 0 } else { 80 };
    let patterns = checks.more_patterns.iter().chain(&checks.refused_patterns).map(|pattern| 32 + pattern.len());
    let listed =
        listed + patterns.chain(checks.refused.iter().map(|value| 24 + value.to_string().len())).sum::<usize>();
    keywords + listed + checks.pattern.as_ref().map_or(0, String::len) + size_of(&checks.rules)
}

/// Takes an upper estimate of an object's size from `left`, and stops once nothing is.
fn spend(
    schema: &Schema,
    id: ObjectId,
    depth: usize,
    open: &mut Vec<ObjectId>,
    left: &mut Option<usize>,
    cut: &mut bool,
) {
    if open.contains(&id) {
        return;
    }
    if open.len() == depth {
        *cut |= !schema.objects[id].fields.is_empty();
        return;
    }
    open.push(id);
    let checks = &schema.objects[id].checks;
    let arms: usize =
        checks.oneofs.iter().chain(&checks.required_oneofs).flatten().map(|name| 64 + 2 * name.len()).sum();
    *left = left.and_then(|left| left.checked_sub(arms + size_of(&checks.rules)));
    for field in &schema.objects[id].fields {
        let own = match field.ty.innermost() {
            Type::Reference(_) | Type::Secret(_) => 220,
            Type::Leaf(_) | Type::Retyped(..) | Type::Name(_) => 36,
            _ => 64,
        };
        let container = if std::ptr::eq(field.ty.innermost(), &raw const field.ty) { 0 } else { 42 };
        *left = left.and_then(|left| {
            left.checked_sub(
                own + size_of_checks(field) + container + field.name.len() * (1 + usize::from(field.required)),
            )
        });
        if let (Some(inner), Some(_)) = (field.ty.object(), *left) {
            spend(schema, inner, depth, open, left, cut);
        }
    }
    open.pop();
}
