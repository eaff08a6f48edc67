//! What kubectl is told of a kind: its columns, and how it scales.

use heck::ToTitleCase;

use super::{Draft, RUNTIME_STATUS};
use crate::config::{ColumnType, Format, PrinterColumn};
use crate::schema::paths::{self, EACH, Json};
use crate::schema::{Field, JsonType, Leaf, Type};
use crate::targets::Targets;

const UNKNOWN: Json<'static> = Json::Scalar(JsonType::Any);

/// What a JSONPath from the object's root leads to. The error is a cause and a remedy.
fn follow<'a>(draft: &'a Draft<'_>, path: &str) -> Result<(Json<'a>, Option<&'a Field>), (String, String)> {
    let steps = paths::json_path(path).filter(|_| path.starts_with('.'));
    let steps = steps.ok_or_else(|| ("it is not a JSONPath".to_owned(), "write it as in .spec.author".to_owned()))?;
    let schema = &draft.kind.schema;
    let Some((top, rest)) = steps.split_first() else { return Ok((UNKNOWN, None)) };
    let is_runtimes = draft.is_reconciled() && rest.first().is_some_and(|name| RUNTIME_STATUS.contains(&name.as_str()));
    match top.as_str() {
        "spec" => schema.follow(Json::Object(schema.spec), rest),
        "status" if !is_runtimes => schema.follow(Json::Object(schema.status), rest),
        "status" | "metadata" | "kind" | "apiVersion" => Ok((UNKNOWN, None)),
        _ => Err((format!("there is no field `{top}`"), "start with .spec, .status or .metadata".to_owned())),
    }
}

/// None if the schema does not say.
fn column_type(json: Json<'_>, field: Option<&Field>) -> Option<ColumnType> {
    let is_time = |field: &Field| {
        matches!(field.ty.innermost(), Type::Leaf(Leaf::Timestamp)) || field.validation.format == Some(Format::DateTime)
    };
    Some(match json {
        Json::Scalar(JsonType::Any | JsonType::Unsigned) => return None,
        Json::Scalar(JsonType::Integer) => ColumnType::Integer,
        Json::Scalar(JsonType::Number) => ColumnType::Number,
        Json::Scalar(JsonType::Boolean) => ColumnType::Boolean,
        Json::Scalar(JsonType::String) if field.is_some_and(is_time) => ColumnType::Date,
        _ => ColumnType::String,
    })
}

pub fn settle_columns(draft: &mut Draft<'_>, _: &Targets) {
    let mut columns = Vec::new();
    for column in draft.settings.crd.printer_columns.clone() {
        let typed = follow(draft, &column.json_path).and_then(|(json, field)| {
            match (column.column_type, column_type(json, field)) {
                (None, found) => Ok(found.unwrap_or_default()),
                (Some(given @ ColumnType::String), _)
                | (Some(given), None)
                | (Some(given @ ColumnType::Number), Some(ColumnType::Integer))
                | (Some(given @ ColumnType::Date), Some(ColumnType::String)) => Ok(given),
                (Some(given), Some(found)) if given == found => Ok(given),
                _ => Err(("the field is not of the column's `type`".to_owned(), "remove `type`".to_owned())),
            }
        });
        match typed {
            Ok(typed) => columns.push(PrinterColumn { column_type: Some(typed), ..column }),
            Err((why, remedy)) => {
                let place = draft.config.layers.place_of_text(&["crd", "printerColumns"], &column.json_path);
                draft.errors.push(place.says(format!("a column cannot show `{}`: {why}", column.json_path), remedy));
            }
        }
    }
    let schema = &draft.kind.schema;
    for (top, root) in [("spec", schema.spec), ("status", schema.status)] {
        schema.walk(root, &mut |along| {
            let field = along[along.len() - 1];
            columns.extend(field.column.as_ref().map(|config| PrinterColumn {
                name: config.name.clone().unwrap_or_else(|| field.name.to_title_case()),
                json_path: json_path_of(top, along),
                column_type: Some(column_type(field.json(), Some(field)).unwrap_or_default()),
                priority: config.priority,
            }));
            true
        });
    }
    draft.kind.schema.columns = columns;
}

fn json_path_of(top: &str, along: &[&Field]) -> String {
    let (last, before) = (along[along.len() - 1], &along[..along.len() - 1]);
    let step = |field: &&Field| match field.json() {
        Json::List(_) => format!("{}[*]", field.name),
        Json::Map(_) => format!("{}.*", field.name),
        _ => field.name.clone(),
    };
    let steps = [format!(".{top}")].into_iter().chain(before.iter().map(step)).chain([last.name.clone()]);
    steps.collect::<Vec<_>>().join(".")
}

pub fn check_subresources(draft: &mut Draft<'_>, _: &Targets) {
    if draft.settings.crd.status_subresource == Some(false) && draft.is_reconciled() {
        let cause = "the controller writes this kind's status through the status subresource";
        draft.fail(&["crd", "statusSubresource"], cause, "remove the setting; it is for kinds with no service");
    }
    let Some(scale) = draft.settings.crd.scale.clone() else { return };
    let (integer, string) = ((JsonType::Integer, "an integer"), (JsonType::String, "a string"));
    for (key, path, tops, (wanted, word)) in [
        ("specReplicasPath", Some(scale.spec_replicas_path), &[".spec."][..], integer),
        ("statusReplicasPath", Some(scale.status_replicas_path), &[".status."], integer),
        ("labelSelectorPath", scale.label_selector_path, &[".spec.", ".status."], string),
    ] {
        let Some(path) = path else { continue };
        let is_plain = tops.iter().any(|top| path.starts_with(top)) && !path.contains('[') && !path.contains(EACH);
        let remedy =
            format!("name {word} under {}, in no list", tops.join(" or ").replace(". ", " ").trim_end_matches('.'));
        let (why, remedy) = match follow(draft, &path) {
            _ if !is_plain => ("it lies elsewhere".to_owned(), remedy),
            Ok((Json::Scalar(found), _)) if found == wanted => continue,
            Ok(_) => (format!("it is not {word}"), remedy),
            Err(mistake) => mistake,
        };
        draft.fail(&["crd", "scale", key], format!("`{path}` cannot be `{key}`: {why}"), remedy);
    }
}
