//! Digests of the inputs of unreadable fields, from which no Secret can be guessed.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use krmgen_definition::{Definition, Input};
use prost_reflect::Value;
use serde_json::Value as Json;
use sha2::Sha256;

use super::place::Place;
use super::secret::SecretInput;
use super::want::{Want, Wants};
use super::{Applied, Desired};
use crate::k8s::json_at;
use crate::message::{is_within, to_json};

/// An unreadable field that the spec gives.
pub struct Unreadable<'a> {
    pub place: Place<'a>,
    pub desired: Option<Value>,
    pub digest: String,
    /// For a field that only a create can send: a digest of the versions of its Secrets, which `digest` leaves out.
    pub versions: Option<String>,
}

/// The unreadable fields, one for each proto path. `uid` keys the digests.
pub fn unreadables<'a>(wants: &Wants, root: &Place<'a>, desired: &Desired, uid: &str) -> Vec<Unreadable<'a>> {
    let mut found = BTreeMap::new();
    for (field, want) in wants {
        collect(want, &root.field(field), root, desired, &mut found);
    }
    let unreadable = |(place, value, inputs): Found<'a>| {
        let origins = desired
            .secrets
            .0
            .iter()
            .filter(|input| input.path.as_ref().is_some_and(|path| is_within(path, &place.path)));
        let versions: Vec<_> = origins.filter_map(|input| Some(input.origin.as_ref()?.version.as_str())).collect();
        let is_fixed = place.immutable && !place.rules.sent_only_on_edit && !versions.is_empty();
        let versions = is_fixed.then(|| digest(uid, &versions.into()));
        // How far a list of steps has come must be known after a restore too, under another UID.
        let (start, key) = if place.rules.append_only { (Applied::LASTING, "") } else { ("", uid) };
        Unreadable { place, desired: value, digest: format!("{start}{}", digest(key, &inputs.into())), versions }
    };
    found.into_values().map(unreadable).collect()
}

/// A short HMAC of `inputs`, keyed by the object's UID.
pub fn digest(uid: &str, inputs: &Json) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(uid.as_bytes()).expect("HMAC takes a key of any length");
    mac.update(inputs.to_string().as_bytes());
    BASE64_URL_SAFE_NO_PAD.encode(&mac.finalize().into_bytes()[..12])
}

/// The options of Update that have a mask path of their own and a value in the spec: name, spec path and value.
pub fn options<'a>(definition: &'a Definition, desired: &Desired) -> Vec<(&'a String, &'a str, String)> {
    let option = |name: &'a String| {
        let Input::Spec(path) = definition.methods.update.as_ref()?.request.get(name)? else { return None };
        let value = json_at(&desired.spec, path)?;
        let value = value.get("external").unwrap_or(value);
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Some((name, path.as_str(), desired.secrets.scrub(&text)))
    };
    definition.methods.mask.options.iter().filter_map(option).collect()
}

/// No read shows an option, so only its digest can tell that it has changed.
pub fn option_digests(definition: &Definition, desired: &Desired, uid: &str) -> BTreeMap<String, String> {
    options(definition, desired)
        .into_iter()
        .map(|(name, _, value)| (name.clone(), digest(uid, &value.into())))
        .collect()
}

/// The options that only Create takes, by their path in the object, each with a digest of its value or of its absence.
pub fn create_options(definition: &Definition, desired: &Desired, uid: &str) -> BTreeMap<String, String> {
    let methods = &definition.methods;
    let routes = methods.routes.iter().map(|route| &route.method);
    let others: Vec<_> = methods.update.iter().chain(&methods.delete).chain(routes).collect();
    let is_create_only = |input: &&Input| others.iter().all(|method| method.field_for(input).is_none());
    let option = |input: &Input| {
        let Input::Spec(path) = input else { return None };
        let value = json_at(&desired.spec, path).map(|value| desired.secrets.scrub(&value.to_string()));
        Some((format!("spec.{path}"), digest(uid, &value.into())))
    };
    methods.create.iter().flat_map(|create| create.request.values()).filter(is_create_only).filter_map(option).collect()
}

type Found<'a> = (Place<'a>, Option<Value>, Vec<String>);

fn collect<'a>(
    want: &Want,
    place: &Place<'a>,
    root: &Place<'a>,
    desired: &Desired,
    found: &mut BTreeMap<String, Found<'a>>,
) {
    // Elements come and go in a list that can change, so an edit to a create-only field in one cannot be told.
    let untraceable = || place.immutable && root.at(place.anchor()).is_some_and(|list| !list.immutable);
    if desired.unmanaged.covers(&place.path) || (place.unreadable && untraceable()) {
        return;
    }
    if place.unreadable {
        let entry = found.entry(place.path.clone());
        let (.., inputs) = entry.or_insert_with(|| (place.clone(), want.to_value(&place.kind), Vec::new()));
        return describe(want, place, desired, inputs);
    }
    for (place, want) in want.children(place) {
        collect(want, &place, root, desired, found);
    }
}

/// Lists the values beneath `place`, with a Secret's identity in place of each value that comes from one.
fn describe(want: &Want, place: &Place<'_>, desired: &Desired, inputs: &mut Vec<String>) {
    inputs.push(place.exact.clone());
    let Want::Leaf(value) = want else {
        return want.children(place).iter().for_each(|(place, want)| describe(want, place, desired, inputs));
    };
    let secrets = || desired.secrets.0.iter();
    let mut sources: Vec<&SecretInput> = secrets().filter(|input| input.path.as_ref() == Some(&place.path)).collect();
    if sources.is_empty() {
        // A hook or a mapper may have moved a Secret's value here.
        let is_source = |input: &&SecretInput| value.as_str() == Some(&input.value);
        sources = secrets().filter(|input| input.origin.is_some()).filter(is_source).collect();
    }
    if sources.is_empty() {
        inputs.push(to_json(value, &place.kind).to_string());
    }
    inputs.extend(sources.into_iter().map(|input| match &input.origin {
        None => input.value.clone(),
        Some(origin) if place.immutable => origin.reference.clone(),
        Some(origin) => format!("{}@{}", origin.reference, origin.version),
    }));
}
