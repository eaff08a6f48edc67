//! The IAM kinds: what they can grant on, and where a member can come from.

use std::collections::BTreeMap;

use heck::ToUpperCamelCase;
use krmgen_definition::{
    Definition, IdSource, MemberSource, Methods, NameForm, Part, PolicyRole, PolicyRules, PolicyTarget, Reference,
    Source,
};
use prost_reflect::DescriptorPool;

use super::super::Draft;
use super::policy_methods;
use crate::config::{Config, IamConfig, IamKind, IamMember, RefConfig, Switch};
use crate::diagnostic::{Diagnostic, Place};
use crate::schema::{Field, Leaf, Object, Origin, Schema, Type};
use crate::targets::{self, Targets};
use crate::{Kind, naming};

const FILE: &str = "krmgen/iam/v1/iam.proto";
const SOURCE: &str = include_str!("../../../../../protos/krmgen/iam/v1/iam.proto");
/// Takes the name of any policy, since that starts with its target's.
const ANY_NAME: &str = "{root}/{rest=**}";

/// `pool`, and the messages of the IAM kinds if the project has those.
pub fn with_iam_messages(project: &Config, pool: &DescriptorPool) -> Result<DescriptorPool, Diagnostic> {
    let mut pool = pool.clone();
    if project.kinds.iter().any(|kind| IamKind::role_of(&kind.message).is_some()) {
        let clash = |error: String| Place::file(FILE).says(error, "move your protos out of the package krmgen.iam.v1");
        let file = protox::file::File::from_source(FILE, SOURCE).map_err(|error| clash(error.to_string()))?;
        pool.add_file_descriptor_proto(file.file_descriptor_proto().clone())
            .map_err(|error| clash(error.to_string()))?;
    }
    Ok(pool)
}

fn config_of(draft: &Draft<'_>) -> (IamConfig, Place) {
    let service = draft.project.services.get(&draft.config.service);
    let config = service.and_then(|service| service.iam.as_ref()).and_then(Switch::on).unwrap_or_default();
    (config, Place::file(format!("services/{}/service.yaml", draft.config.service)))
}

pub fn lay_out_policy(draft: &mut Draft<'_>, role: PolicyRole, wholes: &[&Kind], targets: &Targets) {
    let (config, place) = config_of(draft);
    let own = wholes.iter().map(|kind| &kind.config.kind);
    let mut found = BTreeMap::new();
    for name in own.chain(config.targets.keys()).collect::<std::collections::BTreeSet<_>>() {
        let kind = wholes.iter().find(|kind| kind.config.kind == *name).copied();
        let policy = match (config.targets.get(name), kind) {
            (Some(target), _) => {
                let policy = policy_methods::configured(draft.kind.message.parent_pool(), name, target, kind, &place);
                draft.errors.keep(policy)
            }
            (None, kind) => kind.and_then(policy_methods::inferred),
        };
        let Some((policy, methods)) = policy else { continue };
        draft.kind.methods.extend(methods);
        let has_quirks = |kind: &&Kind| {
            let Definition { methods, identity, .. } = &kind.definition;
            methods.soft_delete.is_some() || !methods.absent.is_empty() || identity.id_template.is_some()
        };
        let resource = kind.filter(has_quirks).map(|kind| super::as_document(draft, kind, None));
        // A kind that is neither the project's nor external can be named only by `external`.
        let paths = Vec::from_iter(kind.map(|_| targets::EXTERNAL_REF.to_owned()));
        let reference = plain_reference(targets, name, &paths, &place).unwrap_or_default();
        found.insert(name.clone(), PolicyTarget { reference, policy, resource });
    }
    if found.is_empty() && draft.errors.0.is_empty() {
        let remedy = "add a kind whose API has GetIamPolicy and SetIamPolicy, or list one in `iam.targets`";
        draft.errors.push(place.clone().says("no kind is known to have a policy", remedy));
    }
    let takes_members = matches!(role, PolicyRole::Member | PolicyRole::Partial);
    let members = config.members.iter().filter(|_| takes_members).filter_map(|(field, member)| {
        Some((field.clone(), draft.errors.keep(member_source(field, member, targets, &place))?))
    });
    let rules = PolicyRules { role, targets: found, members: members.collect() };

    let Definition { identity, methods, part, .. } = &mut draft.kind.definition;
    identity.id = IdSource::Singleton;
    identity.forms.extend(targets::pattern(ANY_NAME, &place).map(|pattern| NameForm { pattern, parts: Vec::new() }));
    let [update, delete] = ["update", "delete"].map(|verb| Some(Part::edit(verb)));
    *methods = Methods { get: Part::edit("get"), update, delete, ..Methods::default() };
    *part = Some(Part::Policy(rules));
}

/// One that gives the value as the referent holds it.
fn plain_reference(targets: &Targets, kind: &str, paths: &[String], place: &Place) -> Result<Reference, Diagnostic> {
    let config = RefConfig { kind: Some(kind.to_owned()), value_from: paths.to_vec(), ..RefConfig::default() };
    Ok(Reference { targets: targets.reference(&config, None, place)?.targets, ..Reference::default() })
}

fn member_source(
    field: &str,
    member: &IamMember,
    targets: &Targets,
    place: &Place,
) -> Result<MemberSource, Diagnostic> {
    if !naming::is_field_name(field) || member.value_from.is_empty() == member.types.is_empty() {
        let remedy = "name it like `robotRef`, and give it either `valueFrom` or `types`";
        return Err(place.clone().says(format!("`iam.members.{field}` cannot be a field of `memberFrom`"), remedy));
    }
    let untyped = member.types.is_empty().then(|| (String::new(), member.value_from.clone()));
    let by_type = member.types.clone().into_iter().chain(untyped);
    let by_type = by_type.map(|(name, paths)| Ok((name, plain_reference(targets, &member.kind, &paths, place)?)));
    Ok(MemberSource { by_type: by_type.collect::<Result<_, Diagnostic>>()?, prefix: member.prefix.clone() })
}

/// Puts `memberFrom` beside `member`, and lists the targets where `kubectl explain` shows them.
pub fn add_member_fields(draft: &mut Draft<'_>, _: &Targets) {
    let Some(Part::Policy(rules)) = &draft.kind.definition.part else { return };
    let schema = &mut draft.kind.schema;
    if let Some(kind) = schema.find_mut(schema.spec, "resourceRef.kind") {
        kind.comment = format!("One of {}.", rules.targets.keys().cloned().collect::<Vec<_>>().join(", "));
    }
    let holder = schema.objects.iter().position(|object| object.fields.iter().any(|field| field.name == "member"));
    let Some(holder) = holder.filter(|_| !rules.members.is_empty()) else { return };
    let sources = rules.members.iter().map(|(name, source)| source_field(schema, name, source)).collect();
    let field = object_field(schema, "memberFrom", sources, "An object that tells the member, in place of `member`.");
    schema.objects[holder].fields.push(field);
}

fn source_field(schema: &mut Schema, name: &str, source: &MemberSource) -> Field {
    let text = |name, required, about: &str| Field {
        required,
        ..Field::new(name, Origin::Other(Source::Beside), Type::Leaf(Leaf::String), about)
    };
    let mut fields = vec![text("name", true, "Its name."), text("namespace", false, "By default this object's.")];
    if !source.by_type.contains_key("") {
        let types: Vec<_> = source.by_type.keys().cloned().collect();
        fields.push(text("type", true, &format!("Which of its identities: {}.", types.join(", "))));
    }
    let target = source.by_type.values().flat_map(|reference| &reference.targets).next();
    object_field(schema, name, fields, &format!("An object of the kind {}.", target.map_or("", |it| &it.kind)))
}

fn object_field(schema: &mut Schema, name: &str, fields: Vec<Field>, about: &str) -> Field {
    let id = schema.add(Object { name: name.to_upper_camel_case(), fields, ..Object::default() });
    Field::new(name, Origin::Other(Source::Beside), Type::Object(id), about)
}
