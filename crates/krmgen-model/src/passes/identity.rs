//! How the spec gives the resource's name.

use krmgen_definition::{Container, IdSource, Input, NameForm, NamePart, Scope, Source};
use krmgen_kind::{NamePattern, Segment};

use super::{Draft, methods};
use crate::config::{IdPicker, RefConfig, Switch, VariableConfig};
use crate::diagnostic::suggest;
use crate::explanation::{Role, describe};
use crate::naming;
use crate::protos::annotations::{self, Behavior};
use crate::resource::requests::{self, Purpose};
use crate::schema::{Field, JsonType, Leaf, Origin, Type};
use crate::targets::Targets;

/// Settles who picks the id, and which fields of the message hold the name.
pub fn choose_id(draft: &mut Draft<'_>, _: &Targets) {
    let (config, resource, comments) =
        (draft.settings.identity.clone(), draft.resource.clone(), draft.behaviors.comments);
    let (inferred, because) = resource.id_source_because(comments);
    let id = match (inferred, config.id) {
        (inferred @ IdSource::Singleton, _) | (inferred, None) => inferred,
        (_, Some(IdPicker::Client)) => IdSource::Client,
        (_, Some(IdPicker::Server)) => IdSource::Server,
    };
    match id {
        IdSource::Singleton => draft.explain("id", "none", because),
        IdSource::Client => draft.explain_setting(&["identity", "id"], "id", "the client picks it", because),
        IdSource::Server => draft.explain_setting(&["identity", "id"], "id", "the service picks it", because),
    }
    let mut fields = requests::Inputs::new();
    // A REST API that takes a name in pieces has no whole names, so its `name` is the last piece.
    let in_pieces = resource.get.as_ref().is_some_and(|get| {
        annotations::is_rest_only(get)
            && requests::infer(&resource, get, Purpose::Get)
                .values()
                .any(|it| matches!(it, Input::Id | Input::Variable(_)))
    });
    let named = if in_pieces { Input::Id } else { Input::Name };
    fields.extend(resource.name_field().map(|field| (field.name().to_owned(), named)));
    // The service writes its own region or zone as a URL.
    let is_own = |name: &str| {
        let field = resource.message.get_field_by_name(name).filter(|_| resource.has_own_service());
        field.is_some_and(|field| draft.behaviors.rules(Some(name), &field).output_only)
    };
    fields.extend(resource.name_pieces().into_iter().filter(|(name, _)| !is_own(name)));
    fields.extend(resource.id_in_body(comments).map(|field| (field.name().to_owned(), Input::Id)));
    draft.check_paths(&["identity", "fields"], config.fields.keys());
    draft.check_paths(&["identity", "uniqueKey"], &config.unique_key);
    methods::apply(draft, &["identity", "fields"], &config.fields, &mut fields);
    if id == IdSource::Server && !fields.values().any(|input| matches!(input, Input::Name | Input::Id)) {
        // Nothing else in Create's reply tells which id the service picked.
        fields.extend(resource.id_field().map(|field| (field.name().to_owned(), Input::Id)));
    }

    for (field, input) in &fields {
        let because = match resource.name_field().filter(|name| name.name() == field) {
            Some(_) if in_pieces => "it is the name field of a REST API whose URLs take the name in pieces",
            Some(_) => "it is the resource's name field",
            None => "it is named like the id, or like a piece of the name that Get takes",
        };
        draft.explain_setting(&["identity", "fields", field], format!("field {field}"), describe(input), because);
    }
    let mut request = resource.create.iter().flat_map(|create| requests::infer(&resource, create, Purpose::Create));
    let id_parameter = request.find(|(_, input)| matches!(input, Input::Id | Input::Name));
    let id_parameter = id_parameter.and_then(|(name, _)| resource.create.as_ref()?.input().get_field_by_name(&name));
    let takes_id = id_parameter.is_some();
    let name_is_required =
        resource.name_field().is_some_and(|name| annotations::has_behavior(&name, Behavior::Required));
    // A field that holds the id stays in the spec if `fields` lists it.
    let is_kept = |path: &String, input: &Input| *input == Input::Id && draft.behaviors.fields.0.contains_key(path);
    draft.kind.definition.identity.name_is_a_title = resource.plain.is_some() || resource.is_named_by_path();
    draft.reserved.extend(fields.iter().filter(|(path, input)| !is_kept(path, input)).map(|(path, _)| path.clone()));
    let identity = &mut draft.kind.definition.identity;
    identity.sent_at_create =
        config.sent_at_create.unwrap_or(id != IdSource::Server && (!takes_id || name_is_required));
    identity.id_field = (id != IdSource::Singleton).then(|| config.id_field.unwrap_or_else(|| "resourceID".to_owned()));
    identity.id_is_optional = id_parameter.is_some_and(|field| {
        annotations::has_behavior(&field, Behavior::Optional) || comments.of_field(&field).starts_with("Optional")
    });
    (identity.id, identity.fields) = (id, fields);
    (identity.legacy_status_field, identity.unique_key) = (config.legacy_status_field, config.unique_key);
}

pub fn check_variable(draft: &mut Draft<'_>, keys: &[&str], variable: &str) {
    let known: Vec<_> = draft.resource.patterns.iter().flat_map(NamePattern::variables).map(str::to_owned).collect();
    if !known.iter().any(|known| known == variable) {
        draft.fail(keys, format!("the resource's name has no variable `{variable}`"), suggest(variable, known));
    }
}

/// A spec field that gives a part of the name.
struct NameField {
    path: String,
    field: Field,
    /// Whether a form that has it cannot do without it.
    needed: bool,
    required: Option<bool>,
}

/// Adds the spec fields for the parent and the id.
pub fn add_name_fields(draft: &mut Draft<'_>, targets: &Targets) {
    for variable in draft.settings.identity.variables.clone().keys() {
        check_variable(draft, &["identity", "variables", variable], variable);
    }
    let (mut forms, mut wanted) = (Vec::new(), Vec::new());
    for pattern in draft.resource.patterns.clone() {
        let parts = parts_of(draft, targets, &pattern, &mut wanted);
        forms.push(NameForm { pattern, parts });
    }
    let mut added: Vec<&str> = Vec::new();
    for NameField { path, field, needed, required } in &wanted {
        if added.contains(&path.as_str()) {
            continue;
        }
        added.push(path);
        let uses: Vec<_> = wanted.iter().filter(|other| other.path == *path).collect();
        let mut field = Field { required: required.unwrap_or(*needed && uses.len() == forms.len()), ..field.clone() };
        // One field serves the forms that call their parents alike, whichever kinds those are.
        if let Type::Reference(reference) = &mut field.ty {
            for other in
                uses.iter().filter_map(|other| if let Type::Reference(r) = &other.field.ty { Some(r) } else { None })
            {
                let fresh: Vec<_> = other.targets.iter().filter(|t| !reference.targets.contains(t)).cloned().collect();
                reference.targets.extend(fresh);
            }
        }
        add(draft, path, field);
    }
    let identity = &mut draft.kind.definition.identity;
    identity.location_field = location_field(&forms).filter(|_| !draft.resource.elsewhere.is_empty());
    identity.forms = forms;
    if let Some(path) = identity.id_field.clone() {
        let about = match identity.id {
            IdSource::Server => {
                "The id of an existing resource to adopt. Without it one is created, and the service picks its id."
            }
            _ => "The last segment of the resource's name. By default metadata.name. It cannot change.",
        };
        let field = id_reference(draft, targets).unwrap_or_else(|| beside(Type::Leaf(Leaf::String), about));
        add(draft, &path, field);
    }
}

/// The one spec field that gives the region and the zone of all forms.
fn location_field(forms: &[NameForm]) -> Option<String> {
    let mut fields = forms.iter().flat_map(|form| {
        form.parts.iter().filter_map(|part| match part {
            NamePart::Variable { variable, field, .. } if Scope::variable(&form.pattern) == Some(variable) => {
                field.clone()
            }
            _ => None,
        })
    });
    fields.next().filter(|first| fields.all(|other| other == *first))
}

/// The field for an id that is the name of another resource.
fn id_reference(draft: &mut Draft<'_>, targets: &Targets) -> Option<Field> {
    let variable = draft.resource.patterns.first()?.id_variable()?;
    let config = draft.settings.identity.variables.get(variable)?.reference.as_ref()?.on()?;
    let reference = targets.reference(&config, None, &draft.place(&["identity", "variables"]));
    let about = "The resource that this one is for. It cannot change.";
    Some(Field { required: true, ..beside(Type::Reference(draft.errors.keep(reference)?), about) })
}

fn beside(ty: Type, about: &str) -> Field {
    Field::new("", Origin::Other(Source::Beside), ty, about)
}

/// Adds a name field, unless the message has a field there that can serve as it.
fn add(draft: &mut Draft<'_>, path: &str, field: Field) {
    draft.explain_role(&format!("spec.{path}"), Role::Spec, draft.evidence("it gives a part of the name"));
    let schema = &mut draft.kind.schema;
    if schema.find(schema.spec, path).is_some_and(|existing| can_serve(&existing.ty, &field.ty)) {
        return;
    }
    let placed = if path.split('.').all(naming::is_field_name) {
        schema.insert(schema.spec, path, field)
    } else {
        Err("it is no name".into())
    };
    if let Err(why) = placed {
        let remedy = "rename one of them, in `fields`, `identity.variables` or `identity.idField`";
        draft.fail(&["identity"], format!("`spec.{path}` cannot hold a part of the name: {why}"), remedy);
    }
}

fn can_serve(existing: &Type, wanted: &Type) -> bool {
    match (existing, wanted) {
        (Type::Leaf(leaf), Type::Leaf(_)) => matches!(leaf.json_type(), JsonType::String | JsonType::Integer),
        (Type::Name(_), Type::Leaf(_)) | (Type::Reference(_), Type::Reference(_)) => true,
        _ => false,
    }
}

/// Works back from the id: a reference gives all that is before it, unless the config asks for those parts too.
fn parts_of(
    draft: &mut Draft<'_>,
    targets: &Targets,
    pattern: &NamePattern,
    wanted: &mut Vec<NameField>,
) -> Vec<NamePart> {
    let segments = pattern.segments();
    let mut parts = Vec::new();
    let mut covered = false;
    for (index, segment) in segments.iter().enumerate().rev().skip(1) {
        let Segment::Variable(variable) = segment else { continue };
        let configured = draft.settings.identity.variables.get(variable).cloned();
        if covered && configured.is_none() {
            continue;
        }
        let config = configured.clone().unwrap_or_default();
        if let Some(value) = config.value {
            parts.push(NamePart::Variable { variable: variable.clone(), field: None, default: Some(value) });
            continue;
        }
        let collection = match index.checked_sub(1).map(|before| &segments[before]) {
            Some(Segment::Literal(word)) => word.as_str(),
            _ => "",
        };
        let container = Container::ALL.into_iter().find(|container| index == 1 && container.collection() == collection);
        let is_place = matches!(collection, "locations" | "regions" | "zones");
        let reference = match &config.reference {
            Some(switch) => switch.on(),
            None if config.whole || container.is_none() && (is_place || config.default.is_some()) => None,
            None => Some(RefConfig::default()),
        };
        let word = container.map_or(variable.strip_suffix("_id").unwrap_or(variable), |container| container.singular());
        let prefix = pattern.prefix(index + 1);
        let roams = !draft.resource.elsewhere.is_empty() && Scope::variable(pattern) == Some(variable);
        let mut name_field =
            name_field(draft, targets, if roams { "location" } else { word }, &prefix, &config, reference.as_ref());
        if roams {
            let scopes: Vec<_> = draft.resource.patterns.iter().filter_map(Scope::of).map(Scope::noun).collect();
            let about = format!("Where the resource is: {}. It cannot change.", scopes.join(" or "));
            name_field.field = beside(Type::Leaf(Leaf::String), &about);
        }
        let (field, default) = (name_field.path.clone(), config.default.clone());
        wanted.push(NameField { needed: container.is_none() && default.is_none(), ..name_field });
        let is_whole =
            config.whole || config.reference.as_ref().map_or(reference.is_some(), |s| Switch::on(s).is_some());
        // After nothing but constants, a reference has only its own id to give.
        let is_constant =
            |earlier: &str| draft.settings.identity.variables.get(earlier).is_some_and(|own| own.value.is_some());
        let follows_constants =
            prefix.variables().count() > 1 && prefix.variables().filter(|earlier| earlier != variable).all(is_constant);
        let gives_only_id = reference.as_ref().is_some_and(|reference| reference.format.as_deref() == Some("{id}"));
        let is_whole = is_whole && !gives_only_id;
        parts.push(match container {
            Some(container) => NamePart::Container { container, field: Some(field) },
            None if is_whole && !covered && !follows_constants => NamePart::Parent { pattern: prefix, field },
            None => NamePart::Variable { variable: variable.clone(), field: Some(field), default },
        });
        covered |= is_whole;
    }
    parts.reverse();
    parts
}

fn name_field(
    draft: &mut Draft<'_>,
    targets: &Targets,
    word: &str,
    prefix: &NamePattern,
    config: &VariableConfig,
    reference: Option<&RefConfig>,
) -> NameField {
    let inferred = targets.of_pattern(prefix, &draft.config.service, &draft.kind.definition.group);
    let place = draft.place(&["identity", "variables"]);
    let resolved =
        reference.map(|config| draft.errors.keep(targets.reference(config, inferred, &place)).unwrap_or_default());
    // A parent's name is taken apart, so it must arrive whole.
    let ty = resolved.map_or(Type::Leaf(Leaf::String), |r| {
        let whole = krmgen_definition::Reference { format: None, expand: None, ..r };
        if config.whole { Type::Name(krmgen_definition::Reference::default()) } else { Type::Reference(whole) }
    });
    let usual = naming::krm_name(word, &draft.settings.acronyms) + if reference.is_some() { "Ref" } else { "" };
    let schema = &draft.kind.schema;
    let is_taken = schema.find(schema.spec, &usual).is_some_and(|existing| !can_serve(&existing.ty, &ty));
    let fallback = if is_taken { naming::krm_name(&format!("parent_{usual}"), &[]) } else { usual };
    let about = format!("The {} that the resource is in ({prefix}). It cannot change.", word.replace('_', " "));
    let about = config.default.iter().fold(about, |about, default| format!("{about} By default {default}."));
    NameField {
        path: config.name.clone().unwrap_or(fallback),
        field: beside(ty, &about),
        needed: true,
        required: config.required,
    }
}
