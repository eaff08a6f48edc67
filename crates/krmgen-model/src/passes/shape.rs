//! The spec and the status, as far as they come from the message.

use std::collections::{HashMap, HashSet};

use krmgen_definition::{IdSource, Input, ObjectId};

use super::Draft;
use crate::naming;
use crate::protos::annotations::{self, Behavior};
use crate::schema::builder::{Builder, Mode};
use crate::schema::{Field, Mapping, Origin, Type, dotted};
use crate::targets::Targets;

/// The fields of every status, which the runtime writes itself.
pub const RUNTIME_STATUS: [&str; 7] =
    ["conditions", "observedGeneration", "externalRef", "lastChange", "lastSyncTime", "drift", "syncRecord"];
const OBSERVED_STATE: &str = "observedState";

pub fn build_spec_and_status(draft: &mut Draft<'_>, targets: &Targets) {
    let mut builder = Builder {
        kind: draft.config,
        behaviors: &draft.behaviors,
        targets,
        reserved: &draft.reserved,
        schema: &mut draft.kind.schema,
        errors: &mut draft.errors,
        built: HashMap::new(),
    };
    let spec = builder.object(&draft.kind.message, Mode::Spec, Some(Vec::new()));
    let status = builder.object(&draft.kind.message, Mode::Observed, Some(Vec::new()));
    let schema = &mut draft.kind.schema;
    (schema.spec, schema.status) = (spec, status);
    schema.objects[spec].name = format!("{}Spec", draft.config.kind);
    schema.objects[status].name = format!("{}Status", draft.config.kind);

    let moves = [(spec, schema.take_moves(spec)), (status, schema.take_moves(status))];
    if !draft.config.is_standalone() {
        nest_outputs(draft, status);
    }
    for (root, moved) in moves.into_iter().flat_map(|(root, moves)| moves.into_iter().map(move |moved| (root, moved))) {
        let placed = draft.kind.schema.finish_move(root, moved);
        draft.errors.keep(placed);
    }
    step_aside_for_the_id(draft);
}

fn nest_outputs(draft: &mut Draft<'_>, status: ObjectId) {
    let (schema, flat) = (&mut draft.kind.schema, draft.settings.crd.flat_status);
    let stays = |field: &Field| flat && !RUNTIME_STATUS.contains(&field.name.as_str()) && field.name != OBSERVED_STATE;
    let (mut top, nested): (Vec<_>, Vec<_>) =
        std::mem::take(&mut schema.objects[status].fields).into_iter().partition(stays);
    if !nested.is_empty() {
        let group = schema.add_group(status, &format!("{}ObservedState", draft.config.kind), nested);
        let about = "The resource as it was last read.";
        top.push(Field::new(OBSERVED_STATE, Origin::Proto(Mapping::default()), Type::Object(group), about));
    }
    schema.objects[status].fields = top;
}

/// A proto field such as `resource_id` is not the id of this resource, whatever the acronyms make of it.
fn step_aside_for_the_id(draft: &mut Draft<'_>) {
    let (schema, identity) = (&mut draft.kind.schema, &draft.kind.definition.identity);
    if draft.settings.identity.id_field.is_none() && !identity.fields.values().any(|input| *input == Input::Id) {
        for field in
            schema.objects[schema.spec].fields.iter_mut().filter(|f| Some(&f.name) == identity.id_field.as_ref())
        {
            field.name += "Value";
        }
    }
}

/// Makes the names in each object distinct. An inferred name gives way; two that were given are a mistake.
pub fn settle_names(draft: &mut Draft<'_>, _: &Targets) {
    let schema = &mut draft.kind.schema;
    schema.tidy();
    let (mut clashes, mut displaced) = (Vec::new(), Vec::new());
    for (id, object) in schema.objects.iter_mut().enumerate() {
        let own = RUNTIME_STATUS.iter().filter(|_| id == schema.status && !draft.config.is_standalone());
        let mut taken: HashSet<_> = own.map(|name| (*name).to_owned()).collect();
        let is_given =
            |field: &&mut Field| field.mapping().is_none_or(|mapping| mapping.is_named || mapping.path.is_empty());
        let (given, inferred): (Vec<_>, Vec<_>) = object.fields.iter_mut().partition(is_given);
        for field in given.into_iter().filter(|field| !taken.insert(field.name.clone())) {
            clashes.push(format!("two fields of {} are called `{}`", object.name, field.name));
        }
        let by_config = taken.clone();
        for field in inferred {
            let wanted = field.name.clone();
            field.name = naming::claim(&mut taken, &wanted);
            if by_config.contains(&wanted) {
                displaced.push(format!(
                    "`{wanted}` of {} is taken, so the field of that name is `{}`",
                    object.name, field.name
                ));
            }
        }
    }
    let place = draft.place(&["fields"]);
    draft
        .warnings
        .extend(displaced.into_iter().map(|cause| place.clone().says(cause, "give it a `name` of your choice")));
    for clash in clashes {
        draft.fail(&["fields"], clash, "give one of them another `name`");
    }
}

/// A resource that the service names is looked for by List, which may take its parent from the resource.
pub fn require_what_list_needs(draft: &mut Draft<'_>, _: &Targets) {
    let definition = &draft.kind.definition;
    let (Some(list), Some(method)) = (&definition.methods.list, &draft.resource.list) else { return };
    let is_required = |name: &str| {
        // Under the plain convention it is the folder or the account, without which nothing can be listed.
        let is_scope = draft.resource.plain.is_some()
            && list.request.values().filter(|it| matches!(it, Input::Field(_))).count() == 1;
        is_scope
            || method
                .input()
                .get_field_by_name(name)
                .is_some_and(|it| annotations::has_behavior(&it, Behavior::Required))
    };
    for (name, input) in &list.request {
        let (Input::Field(path), IdSource::Server, true) = (input, definition.identity.id, is_required(name)) else {
            continue;
        };
        let schema = &mut draft.kind.schema;
        let gives_it = |field: &&mut Field| field.mapping().is_some_and(|mapping| dotted(&mapping.path) == *path);
        let views: Vec<_> = schema.objects[schema.spec].fields.iter_mut().filter(gives_it).collect();
        let is_configured = draft.behaviors.fields.0.get(path).is_some_and(|(_, config)| config.required.is_some());
        if let (Ok([only]), false) = (<[_; 1]>::try_from(views), is_configured) {
            only.required = true;
        }
    }
}

pub fn settle_required(draft: &mut Draft<'_>, _: &Targets) {
    for path in draft.settings.crd.optional.clone() {
        let schema = &mut draft.kind.schema;
        match schema.find_mut(schema.spec, &path) {
            Some(field) => field.required = false,
            None => {
                draft.fail(&["crd", "optional"], format!("the spec has no field `{path}`"), "correct it, or remove it");
            }
        }
    }
    let schema = &mut draft.kind.schema;
    let by_fields = schema.objects[schema.spec].fields.iter().any(|field| field.required);
    schema.requires_spec = draft.settings.crd.require_spec.unwrap_or(by_fields);
}
