//! How each field behaves: what the config says, else its annotations, else its comment, else convention.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use krmgen_definition::{FieldRules, names_a_credential};
use prost_reflect::{FieldDescriptor, Kind};

use crate::config::{FieldConfig, MessageConfig, OnRemove, Switch};
use crate::explanation::Role;
use crate::protos::Comments;
use crate::protos::annotations::{self, Behavior};
use crate::resource::is_string;
use crate::schema::{Leaf, element_kind};

/// Field settings by proto path, or by the field's full name, each with the key that the user wrote.
#[derive(Clone, Debug, Default)]
pub struct FieldSettings(pub BTreeMap<String, (String, FieldConfig)>);

impl FieldSettings {
    /// The settings of `field`, at `path` if that is known. Those of the path replace those of the full name.
    pub fn of(&self, path: Option<&str>, field: &FieldDescriptor) -> Option<&(String, FieldConfig)> {
        path.and_then(|path| self.0.get(path)).or_else(|| self.0.get(field.full_name()))
    }

    /// Whether some field beneath `path` has settings of its own there.
    pub fn reach_beneath(&self, path: &str) -> bool {
        let prefix = format!("{path}.");
        self.0.range(prefix.clone()..).next().is_some_and(|(key, _)| key.starts_with(&prefix))
    }
}

/// What follows for a field from the requests that can carry it.
#[derive(Clone, Debug, Default)]
pub struct Implied {
    /// None if the requests do not tell.
    pub carrier: Option<Carrier>,
    /// The field of Create's request that takes it, whose annotations then hold for it.
    pub taker: Option<FieldDescriptor>,
    pub unreadable: bool,
}

/// Which writes can carry a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carrier {
    Neither,
    Create,
    Update,
}

/// The behaviour of the fields of one kind.
pub struct Behaviors<'a> {
    pub comments: &'a Comments,
    pub resource: String,
    /// Whether the resource has no Create.
    pub exists_by_itself: bool,
    /// By proto path.
    pub implied: BTreeMap<String, Implied>,
    pub fields: FieldSettings,
    pub status: FieldSettings,
    /// By full name, each with the keys that the user wrote.
    pub messages: BTreeMap<String, (Vec<String>, MessageConfig)>,
    pub inferred: RefCell<HashMap<String, FieldRules>>,
}

/// What gave a field a role.
pub enum Cause<'a> {
    /// The config, at these keys.
    Setting([&'a str; 3]),
    Evidence(&'static str),
}

/// What in the protos gives a field each role. None where nothing does.
struct Evidence {
    output_only: Option<&'static str>,
    immutable: Option<&'static str>,
    unreadable: Option<&'static str>,
    secret: Option<&'static str>,
    sensitive: Option<&'static str>,
    resource_name: Option<&'static str>,
}

impl Behaviors<'_> {
    pub fn is_omitted(&self, path: Option<&str>, field: &FieldDescriptor) -> bool {
        // prost and KRM have no form for proto2's groups.
        field.is_group() || self.fields.of(path, field).is_some_and(|(_, config)| config.omit.is_some())
    }

    pub fn rules(&self, path: Option<&str>, field: &FieldDescriptor) -> FieldRules {
        let mut known = self.inferred.borrow_mut();
        let mut inferred = known.entry(field.full_name().to_owned()).or_insert_with(|| self.infer(field)).clone();
        if let Some(implied) = path.and_then(|path| self.implied.get(path)) {
            inferred.output_only |= implied.carrier == Some(Carrier::Neither);
            inferred.immutable |= implied.carrier == Some(Carrier::Create);
            inferred.sent_after_create = implied.carrier == Some(Carrier::Update) && !inferred.output_only;
            let is_required = implied.taker.iter().any(|taker| annotations::has_behavior(taker, Behavior::Required));
            let is_redacted = implied.taker.iter().any(annotations::is_redacted) && is_string(field);
            inferred.secret |= is_redacted;
            inferred.required = (inferred.required || is_required) && !inferred.output_only;
            inferred.unreadable = (inferred.unreadable || implied.unreadable || is_redacted) && !inferred.output_only;
        }
        let Some((_, config)) = self.fields.of(path, field) else { return inferred };
        let is_reference = |config: &FieldConfig| config.reference.as_ref().and_then(Switch::on).is_some();
        let names = is_reference(config) || config.also.iter().any(is_reference) || config.expand.is_some();
        let output_only = config.output_only.unwrap_or(inferred.output_only);
        FieldRules {
            output_only,
            required: config.required.unwrap_or(inferred.required && !output_only && config.omit.is_none()),
            wrongly_required: inferred.required && config.required == Some(false),
            immutable: config.immutable.unwrap_or(inferred.immutable && !config.sent_after_create),
            unreadable: config.unreadable.unwrap_or(inferred.unreadable) || config.sent_only_on_edit,
            secret: config.secret.unwrap_or(inferred.secret && !names || config.basic_auth.is_some()),
            sensitive: inferred.sensitive && !names && config.secret.is_none(),
            unordered: config.unordered.unwrap_or(inferred.unordered || !config.service_members.is_empty()),
            resource_name: config.resource_name.unwrap_or(inferred.resource_name || names),
            keep_on_remove: config.on_remove.map(|policy| policy == OnRemove::Keep),
            list_key: config.list_key.clone(),
            service_keys: config.service_keys.clone(),
            service_members: config.service_members.clone(),
            service_assigned: config.service_assigned,
            create_default: config.create_default.clone(),
            excludes: config.excludes.clone(),
            alias: config.alias,
            reads_as: config.reads_as.clone(),
            advances_by: config.advances_by.clone(),
            sent_after_create: config.sent_after_create || inferred.sent_after_create,
            sent_only_on_edit: config.sent_only_on_edit,
            ..FieldRules::default()
        }
    }

    /// Why the field has each role that [`Self::rules`] gives it. The config comes first, as it does there.
    pub fn causes(&self, path: Option<&str>, field: &FieldDescriptor) -> Vec<(Role, Cause<'_>)> {
        let (rules, mut causes) = (self.rules(path, field), Vec::new());
        if let Some((key, config)) = self.fields.of(path, field) {
            let settings = [
                (Role::Hidden, "omit", config.omit.is_some()),
                (Role::Status, "outputOnly", config.output_only == Some(true)),
                (Role::Spec, "outputOnly", config.output_only == Some(false)),
                (Role::Immutable, "immutable", config.immutable == Some(true)),
                (Role::Secret, "secret", config.secret == Some(true)),
                (Role::Secret, "basicAuth", config.basic_auth.is_some()),
                (Role::Unreadable, "unreadable", config.unreadable == Some(true)),
                (Role::Unreadable, "sentOnlyOnEdit", config.sent_only_on_edit),
                (Role::Reference, "ref", config.reference.as_ref().and_then(Switch::on).is_some()),
                (Role::Reference, "also", config.also.iter().any(|view| view.reference.is_some())),
                (Role::Reference, "choices", config.choices.iter().any(|choice| choice.reference.is_some())),
                (Role::Reference, "entries", config.entries.as_ref().is_some_and(|it| it.reference.is_some())),
            ];
            let given = settings.into_iter().filter(|(_, _, is_given)| *is_given);
            causes.extend(given.map(|(role, name, _)| (role, Cause::Setting(["fields", key, name]))));
        }
        if let Some(implied) = path.and_then(|path| self.implied.get(path)) {
            let is = |carrier| implied.carrier == Some(carrier);
            let found = [
                (
                    Role::Status,
                    is(Carrier::Neither) && rules.output_only,
                    "no write can carry it, or services usually set it",
                ),
                (Role::Immutable, is(Carrier::Create) && rules.immutable, "Create can carry it, and no update can"),
                (
                    Role::Unreadable,
                    implied.unreadable && rules.unreadable,
                    "a request takes it, and the resource lacks it",
                ),
            ];
            causes.extend(
                found.into_iter().filter(|(_, holds, _)| *holds).map(|(role, _, why)| (role, Cause::Evidence(why))),
            );
        }
        if rules != FieldRules::default() {
            let evidence = self.evidence(field);
            let found = [
                (Role::Status, evidence.output_only.filter(|_| rules.output_only)),
                (Role::Immutable, evidence.immutable.filter(|_| rules.immutable)),
                (Role::Secret, evidence.secret.filter(|_| rules.secret)),
                (Role::Redacted, evidence.sensitive),
                (Role::Unreadable, evidence.unreadable),
                (Role::Reference, evidence.resource_name),
            ];
            causes.extend(found.into_iter().filter_map(|(role, why)| Some((role, Cause::Evidence(why?)))));
        }
        causes
    }

    fn infer(&self, field: &FieldDescriptor) -> FieldRules {
        let has = |behavior| annotations::has_behavior(field, behavior);
        let evidence = self.evidence(field);
        let (output_only, immutable) = (evidence.output_only.is_some(), evidence.immutable.is_some());
        let is_top_level = field.parent_message().full_name() == self.resource;
        let is_never_sent = output_only || immutable && is_top_level && self.exists_by_itself;
        FieldRules {
            output_only,
            required: has(Behavior::Required) && !is_never_sent,
            immutable,
            unreadable: evidence.unreadable.is_some(),
            secret: evidence.secret.is_some(),
            sensitive: evidence.sensitive.is_some(),
            unordered: has(Behavior::UnorderedList) && field.is_list(),
            resource_name: evidence.resource_name.is_some(),
            ..FieldRules::default()
        }
    }

    fn evidence(&self, field: &FieldDescriptor) -> Evidence {
        let tags = leading_tags(&self.comments.of_field(field));
        let has = |behavior| annotations::has_behavior(field, behavior);
        let says = |words: &[&str]| tags.iter().any(|tag| words.contains(&tag.as_str()));
        let first = |signs: &[(bool, &'static str)]| signs.iter().find_map(|(holds, why)| holds.then_some(*why));
        let is_input = has(Behavior::Required) || has(Behavior::Optional) || has(Behavior::InputOnly);
        let is_standard_output = field.parent_message().full_name() == self.resource
            && matches!(field.name(), "create_time" | "update_time" | "delete_time")
            && Leaf::of(&field.kind()) == Some(Leaf::Timestamp);
        let output_only = first(&[
            (has(Behavior::OutputOnly), "its `field_behavior` is OUTPUT_ONLY"),
            (!is_input && says(&["output only", "read only"]), "its comment calls it output only or read only"),
            (!is_input && is_standard_output, "it is a standard timestamp"),
        ]);
        let is_name = element_kind(field) == Kind::String && annotations::reference_type(field).is_some();
        let secret = first(&[
            (annotations::is_redacted(field), "it has `debug_redact`"),
            (!is_name && is_string(field) && names_a_secret(field.name()), "its name ends like a secret's"),
        ]);
        let is_text = matches!(element_kind(field), Kind::String | Kind::Bytes);
        let unreadable = first(&[
            (has(Behavior::InputOnly), "its `field_behavior` is INPUT_ONLY"),
            (says(&["input only", "write only"]), "its comment calls it input only or write only"),
            (secret.is_some(), "services do not return secrets, whether or not they say so"),
        ]);
        Evidence {
            output_only,
            immutable: first(&[
                (has(Behavior::Immutable), "its `field_behavior` is IMMUTABLE"),
                (says(&["immutable"]), "its comment calls it immutable"),
            ]),
            unreadable: unreadable.filter(|_| output_only.is_none()),
            secret,
            sensitive: (secret.is_none() && !is_name && is_text && names_a_credential(field.name()))
                .then_some("its name ends like a credential's"),
            resource_name: is_name.then_some("it has a `resource_reference`"),
        }
    }
}

pub fn is_secret(field: &FieldDescriptor) -> bool {
    let is_reference = element_kind(field) == Kind::String && annotations::reference_type(field).is_some();
    annotations::is_redacted(field) || !is_reference && is_string(field) && names_a_secret(field.name())
}

fn names_a_secret(name: &str) -> bool {
    let endings = ["password", "passphrase", "private_key", "client_secret", "secret_access_key"];
    endings.iter().any(|ending| name.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('_')))
}

/// The short sentences that a comment starts with, as in `Optional. Input only. The …` or `[Output Only] The …`.
fn leading_tags(comment: &str) -> Vec<String> {
    let sentences = comment.split(['.', ']', ':', ';', ',', '\n']).map(|sentence| sentence.trim_matches(['[', ' ']));
    let tags = sentences.map(|sentence| sentence.to_lowercase().replace(['-', '_'], " "));
    tags.take_while(|tag| tag.split(' ').count() <= 2).collect()
}
