//! How each field behaves: what the config says, else its annotations, else its comment, else convention.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use krmgen_definition::{FieldRules, names_a_credential};
use prost_reflect::{FieldDescriptor, Kind};

use crate::config::{FieldConfig, MessageConfig, OnRemove, Switch};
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

    fn infer(&self, field: &FieldDescriptor) -> FieldRules {
        let tags = leading_tags(&self.comments.of_field(field));
        let has = |behavior| annotations::has_behavior(field, behavior);
        let says = |words: &[&str]| tags.iter().any(|tag| words.contains(&tag.as_str()));
        let is_input = has(Behavior::Required) || has(Behavior::Optional) || has(Behavior::InputOnly);
        let is_top_level = field.parent_message().full_name() == self.resource;
        let is_standard_output = is_top_level
            && matches!(field.name(), "create_time" | "update_time" | "delete_time")
            && Leaf::of(&field.kind()) == Some(Leaf::Timestamp);
        let output_only =
            has(Behavior::OutputOnly) || !is_input && (says(&["output only", "read only"]) || is_standard_output);
        let resource_name = element_kind(field) == Kind::String && annotations::reference_type(field).is_some();
        let secret = is_secret(field);
        let is_text = matches!(element_kind(field), Kind::String | Kind::Bytes);
        let immutable = has(Behavior::Immutable) || says(&["immutable"]);
        let is_never_sent = output_only || immutable && is_top_level && self.exists_by_itself;
        FieldRules {
            output_only,
            required: has(Behavior::Required) && !is_never_sent,
            immutable,
            // Services do not return passwords, whether or not they say so.
            unreadable: !output_only && (has(Behavior::InputOnly) || says(&["input only", "write only"]) || secret),
            secret,
            sensitive: !secret && !resource_name && is_text && names_a_credential(field.name()),
            unordered: has(Behavior::UnorderedList) && field.is_list(),
            resource_name,
            ..FieldRules::default()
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
