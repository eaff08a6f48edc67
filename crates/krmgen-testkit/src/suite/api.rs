//! The test `api::<Kind>`: the CRD is sound, and the fixtures reach all of it.

use std::fs;

use krmgen_lock::Outline;
use serde_json::Value;

use super::fixture::{self, Fixture};
use super::{Failure, KindFolder, Stage};

/// `kubectl apply` keeps a copy of the CRD in an annotation, and annotations may hold no more.
const MOST_BYTES: usize = 256 << 10;

pub(super) fn check(stage: &Stage, kind: &KindFolder) -> Result<(), Failure> {
    let crd = kind.crd()?;
    let outcomes = [fits(&crd), matches_lock(kind, &crd), is_covered(kind), stage.block_on(stage.install(kind))];
    let failures: Vec<_> = outcomes.into_iter().filter_map(Result::err).map(|failure| failure.to_string()).collect();
    if failures.is_empty() { Ok(()) } else { Err(Failure::Check(failures.join("\n"))) }
}

fn fits(crd: &Value) -> Result<(), Failure> {
    // Go's encoder writes each of these as a six-byte escape.
    let text = crd.to_string();
    let bytes = text.len() + 5 * text.matches(['<', '>', '&']).count();
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    Err(Failure::Check(format!(
        "the CRD has {bytes} bytes, and `kubectl apply` takes {MOST_BYTES}; give large fields `type: json`, or omit them"
    )))
}

fn matches_lock(kind: &KindFolder, crd: &Value) -> Result<(), Failure> {
    let path = kind.path.join("schema.lock");
    let text = fs::read_to_string(&path).map_err(|error| Failure::file(&path, error))?;
    let locked: Outline = text.parse().map_err(|error| Failure::file(&path, error))?;
    let current = Outline::of_crd(crd).map_err(|error| Failure::file(&kind.path, error))?;
    if locked == current {
        return Ok(());
    }
    let changes: Vec<_> = krmgen_lock::diff(&locked, &current).iter().map(|change| format!("\n  {change}")).collect();
    Err(Failure::file(&path, format!("it does not match the CRD; run `krmgen generate`{}", changes.concat())))
}

fn is_covered(kind: &KindFolder) -> Result<(), Failure> {
    let manifests: Vec<_> = Fixture::all_of(kind).iter().map(|fixture| fixture.read(kind)).collect::<Result<_, _>>()?;
    let objects = manifests.iter().flat_map(|manifests| std::iter::once(&manifests.create).chain(&manifests.update));
    let left_out =
        kind.definition()?.layout.fields_left_out(&objects.map(|object| &object["spec"]).collect::<Vec<_>>());

    let path = kind.path.join("fixtures/exceptions.yaml");
    let exceptions = match fixture::documents(&path)?.as_slice() {
        [] => serde_json::Map::new(),
        [Value::Object(exceptions)] => exceptions.clone(),
        _ => return Err(Failure::file(&path, "each line must be `spec.path: reason`")),
    };
    let unlisted = left_out.iter().filter(|field| !exceptions.contains_key(*field));
    let mut problems: Vec<_> =
        unlisted.map(|field| format!("{field} is in no fixture; add it to one, or list it with a reason")).collect();
    for (field, reason) in &exceptions {
        if !left_out.contains(field) {
            problems.push(format!("{field} is stale: it is in a fixture, under another exception, or gone; remove it"));
        } else if reason.as_str().is_none_or(str::is_empty) {
            problems.push(format!("{field} needs a reason"));
        }
    }
    if manifests.is_empty() {
        problems = vec![format!("the kind has no fixture; run `krmgen fixtures {}`", kind.name())];
    }
    if problems.is_empty() { Ok(()) } else { Err(Failure::file(&path, problems.join("\n  "))) }
}
