//! A value that only the reply to a create holds, such as a private key.

use krmgen_definition::{AnnotationEffect, IdSource, Issued, IssuedInStatus};
use prost_reflect::Kind;

use super::Draft;
use crate::diagnostic::suggest;
use crate::resource::requests;
use crate::schema;
use crate::targets::Targets;

pub fn find_issued(draft: &mut Draft<'_>, _: &Targets) {
    let Some(config) = draft.settings.issued_secret.clone() else { return };
    let texts =
        draft.kind.message.fields().filter(|it| !it.is_list() && matches!(it.kind(), Kind::String | Kind::Bytes));
    let known: Vec<_> = texts.map(|field| field.name().to_owned()).collect();
    let keys = ["issuedSecret", "field"];
    if !known.contains(&config.field) {
        let cause = format!("`{}` is not a top-level field of text or bytes", config.field);
        return draft.fail(&keys, cause, suggest(&config.field, &known));
    }
    if !super::lives::rules_of(draft, &config.field).is_some_and(|rules| rules.secret && rules.output_only) {
        let remedy = format!("set `fields.{}: {{outputOnly: true, secret: true}}`", config.field);
        draft.fail(&keys, format!("`{}` is not a secret output", config.field), remedy);
    }
    let key = config.key.unwrap_or_else(|| config.field.clone());
    if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
        let remedy = "use letters, digits, `-`, `.` and `_`";
        draft.fail(&["issuedSecret", "key"], format!("{key:?} cannot be a key of a Secret"), remedy);
    }
    if draft.kind.definition.cluster_scoped {
        draft.fail(&["issuedSecret"], "a Secret needs a namespace", "remove `crd.clusterScoped`");
    }
    if let Some(in_status) = &config.in_status {
        let keys = ["issuedSecret", "inStatus"];
        if !draft.settings.extra_fields.contains_key(&format!("status.{}", in_status.field)) {
            let remedy = format!("add `status.{}` to `extraFields`", in_status.field);
            draft.fail(&keys, format!("status has no field `{}` for it", in_status.field), remedy);
        }
        // Only such a create writes status before it is sent, which takes an earlier resource's value away.
        if draft.kind.definition.identity.id != IdSource::Server {
            draft.fail(&keys, "it needs an id that the service assigns", "remove `inStatus`");
        }
        let values = ["false", "true"].map(|value| (value.to_owned(), AnnotationEffect::Nothing));
        draft.kind.definition.methods.annotations.insert(in_status.unless.clone(), values.into());
    }
    if let Some(path) = config.within.as_ref().filter(|path| !holds_both(draft, path, &config.field)) {
        let cause = format!("the reply to the create has no `{path}` with the resource and `{}` in it", config.field);
        draft.fail(&["issuedSecret", "within"], cause, "correct the path, or the name of the field");
    }
    let in_status = config.in_status.map(|it| IssuedInStatus { field: it.field, unless: it.unless });
    draft.kind.definition.issued = Some(Issued { field: config.field, key, in_status, within: config.within });
}

fn holds_both(draft: &Draft<'_>, path: &str, field: &str) -> bool {
    let along = draft.resource.create.as_ref().and_then(|create| schema::resolve(&create.output(), path));
    let kind = along.filter(|along| along.iter().all(|it| !it.is_list())).and_then(|along| Some(along.last()?.kind()));
    kind.as_ref().and_then(Kind::as_message).is_some_and(|holder| {
        holder.get_field_by_name(field).is_some() && requests::body_field(holder, &draft.kind.message).is_some()
    })
}
