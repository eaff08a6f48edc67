//! A flag or an enum that the CRD shows by other values, as `values` in a field's settings lists them.

use prost_reflect::Kind;
use serde_json::Value;

use super::builder::Site;
use super::{Leaf, Type};
use crate::config::ShownAs;
use crate::diagnostic::{Diagnostic, suggest};

/// How the values of a field in the CRD stand for those of its proto field.
#[derive(Clone, Debug)]
pub struct ValueTable {
    /// The type of the proto field.
    pub leaf: Leaf,
    /// Each value in the CRD, and then the proto's, both as text. The empty text leaves the proto field unset.
    pub pairs: Vec<(String, String)>,
}

/// The field's type in the CRD and its table, if its settings have one.
pub fn table(site: &Site<'_>) -> Result<Option<(Type, ValueTable)>, Diagnostic> {
    let config = site.config;
    if config.values.is_empty() {
        return Ok(None);
    }
    let (leaf, known): (_, Vec<String>) = match site.field.kind() {
        _ if site.field.is_list() => return Err(site.refuse("values", "a singular field")),
        Kind::Bool => (Leaf::Bool, vec!["true".into(), "false".into()]),
        Kind::Enum(values) => (Leaf::Enum(values.clone()), values.values().map(|it| it.name().to_owned()).collect()),
        _ => return Err(site.refuse("values", "a flag or an enum")),
    };
    let mistake = |cause: String, remedy: String| Err(site.place.clone().says(cause, remedy));
    let shown = match config.shown_as {
        None | Some(ShownAs::String) => Leaf::String,
        Some(ShownAs::Boolean) if config.values.keys().all(|key| key.parse::<bool>().is_ok()) => Leaf::Bool,
        Some(_) => {
            let remedy = "leave `type` out for words, or set `type: boolean` with the keys true and false";
            return mistake("the keys of `values` are not of the field's `type`".into(), remedy.into());
        }
    };
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let pairs: Vec<_> = config.values.iter().map(|(shown, meant)| (shown.clone(), text(meant))).collect();
    if let Some((_, meant)) = pairs.iter().find(|(_, meant)| !meant.is_empty() && !known.contains(meant)) {
        return mistake(format!("`{}` has no value `{meant}`", site.field.name()), suggest(meant, &known));
    }
    Ok(Some((Type::Leaf(shown), ValueTable { leaf, pairs })))
}
