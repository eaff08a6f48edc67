//! The spec has the properties as a map, and the service as a list.

use krmgen_kind::hooks::{self, Context};

use crate::pb::{GoogleCloudApigeeV1Environment as Environment, GoogleCloudApigeeV1Property as Property};

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Environment;

    fn normalize(&self, at: Context<'_>, desired: &mut Environment, _: Option<&Environment>) {
        for (name, value) in at.spec["properties"].as_object().into_iter().flatten() {
            let property = Property { name: Some(name.clone()), value: value.as_str().map(str::to_owned) };
            desired.properties.get_or_insert_default().property.push(property);
        }
    }
}
