//! The rules of `buf.validate` that span fields, and a warning for each rule that the CRD does not check.

use std::collections::{BTreeMap, BTreeSet};

use krmgen_definition::{Input, ObjectId};
use prost_reflect::{FieldDescriptor, MessageDescriptor, OneofDescriptor};

use super::Draft;
use crate::protos::constraints;
use crate::schema::{self, Object, Schema};
use crate::targets::Targets;

pub fn settle_constraints(draft: &mut Draft<'_>, _: &Targets) {
    if draft.settings.crd.infer_validation == Some(false) {
        return;
    }
    let (mut unchecked, mut messages) = (check_create_request(draft), BTreeMap::new());
    for id in spec_objects(&draft.kind.schema) {
        let object = &mut draft.kind.schema.objects[id];
        let mut oneofs = BTreeMap::new();
        for field in &object.fields {
            let Some(last) = field.mapping().and_then(|mapping| mapping.path.last()) else { continue };
            unchecked.push(Unchecked::of_field(last, field.unchecked.clone()));
            messages.insert(last.parent_message().full_name().to_owned(), last.parent_message().clone());
            let oneof = last.containing_oneof().filter(constraints::is_required);
            oneofs.extend(oneof.map(|oneof| (oneof.full_name().to_owned(), oneof)));
        }
        for (name, oneof) in oneofs {
            match arms(object, &oneof) {
                Some(arms) => object.checks.required_oneofs.push(arms),
                None => unchecked.push(Unchecked::of_message(name, oneof.parent_message(), vec!["required".into()])),
            }
        }
    }
    unchecked
        .extend(messages.into_iter().map(|(name, it)| Unchecked::of_message(name, &it, constraints::of_message(&it))));
    let by_name: BTreeMap<_, _> = unchecked.iter().filter(|it| !it.rules.is_empty()).map(|it| (&it.name, it)).collect();
    for unchecked in by_name.into_values() {
        warn(draft, unchecked);
    }
}

/// Rules that only the service checks.
struct Unchecked {
    /// Of what they are on.
    name: String,
    message: MessageDescriptor,
    setting: Setting,
    rules: Vec<String>,
}

/// Where `resource.yaml` can have a check in their place.
#[derive(PartialEq)]
enum Setting {
    Field,
    Message,
    None,
}

impl Unchecked {
    fn of_field(field: &FieldDescriptor, rules: Vec<String>) -> Self {
        Self {
            name: field.full_name().to_owned(),
            message: field.parent_message().clone(),
            setting: Setting::Field,
            rules,
        }
    }

    fn of_message(name: String, message: &MessageDescriptor, rules: Vec<String>) -> Self {
        Self { name, message: message.clone(), setting: Setting::Message, rules }
    }
}

fn warn(draft: &mut Draft<'_>, Unchecked { name, message, setting, rules }: &Unchecked) {
    let own = draft.behaviors.messages.get(message.full_name());
    if *setting == Setting::Message && own.is_some_and(|(_, config)| !config.rules.is_empty()) {
        return;
    }
    let cause = format!("the CRD of {} does not check `{}` of {name}", draft.config.kind, rules.join("`, `"));
    let remedy = match setting {
        Setting::Field => "the service still does; to settle it, give the field a `validate` in resource.yaml",
        Setting::Message => "the service still does; to settle it, give it `rules` under `messages` in resource.yaml",
        Setting::None => "the service still does, and the object's Ready condition then has its answer",
    };
    draft.warnings.push(draft.behaviors.comments.place_of(message).says(cause, remedy));
}

/// The options of Create take the rules of their fields in the request. The id does not: it may be `metadata.name`.
fn check_create_request(draft: &mut Draft<'_>) -> Vec<Unchecked> {
    let (Some(method), Some(descriptor)) = (&draft.kind.definition.methods.create, &draft.resource.create) else {
        return Vec::new();
    };
    let (schema, mut unchecked) = (&mut draft.kind.schema, Vec::new());
    for (path, input) in &method.request {
        let Some(field) = schema::resolve(&descriptor.input(), path).and_then(|mut path| path.pop()) else { continue };
        let mut found = constraints::of(&field);
        if *input == Input::Id {
            found.leave_unchecked();
            unchecked.push(Unchecked { setting: Setting::None, ..Unchecked::of_field(&field, found.unchecked) });
            continue;
        }
        let Input::Spec(shown) = input else { continue };
        let Some(option) = schema.find_mut(schema.spec, shown).filter(|it| it.mapping().is_none()) else { continue };
        if !schema::validation::is_shown_plainly(&field, option) {
            found.leave_unchecked();
        }
        option.required |= found.required;
        option.validation = std::mem::take(&mut option.validation).over(found.checks);
        unchecked.push(Unchecked { setting: Setting::None, ..Unchecked::of_field(&field, found.unchecked) });
    }
    unchecked
}

fn spec_objects(schema: &Schema) -> BTreeSet<ObjectId> {
    let (mut stack, mut seen) = (vec![schema.spec], BTreeSet::new());
    while let Some(id) = stack.pop() {
        if seen.insert(id) {
            stack.extend(schema.objects[id].fields.iter().filter_map(|field| field.ty.object()));
        }
    }
    seen
}

/// The fields that stand for the arms of `oneof`, if the object has them all as its own.
fn arms(object: &Object, oneof: &OneofDescriptor) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for arm in oneof.fields() {
        let views = object.fields.iter().filter(|it| it.mapping().is_some_and(|mapping| mapping.path == [arm.clone()]));
        let views: Vec<_> = views.map(|view| view.name.clone()).collect();
        names.extend(Some(views).filter(|views| !views.is_empty())?);
    }
    Some(names)
}
