//! Builds the objects of a spec and a status from the resource message.

use std::collections::{HashMap, HashSet};

use krmgen_definition::{FieldRules, ObjectId, Source};
use prost_reflect::{FieldDescriptor, MessageDescriptor};

use super::{Field, Leaf, Mapping, Object, ObjectChecks, Origin, Schema, Type, dotted, nested_message};
use crate::behavior::Behaviors;
use crate::config::{FieldConfig, KindConfig, Switch};
use crate::diagnostic::{Diagnostics, Place};
use crate::naming;
use crate::protos::constraints::{self, Constraints};
use crate::targets::Targets;

/// Which fields of a message an object has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Those that a client can set.
    Spec,
    /// Those that are outputs, or that lead to outputs.
    Observed,
    /// All, since the message is itself an output.
    Whole,
}

/// A field, where it is being shown.
pub struct Site<'a> {
    pub field: &'a FieldDescriptor,
    /// From the resource, if there are settings by path this far down.
    pub at: Option<Vec<FieldDescriptor>>,
    pub mode: Mode,
    pub rules: FieldRules,
    pub constraints: &'a Constraints,
    pub config: &'a FieldConfig,
    pub place: Place,
}

pub struct Builder<'a> {
    pub kind: &'a KindConfig,
    pub behaviors: &'a Behaviors<'a>,
    pub targets: &'a Targets,
    /// Top-level fields that the runtime fills in, and so are not shown unless asked for.
    pub reserved: &'a HashSet<String>,
    pub schema: &'a mut Schema,
    pub errors: &'a mut Diagnostics,
    pub built: HashMap<(String, Mode), ObjectId>,
}

impl<'a> Builder<'a> {
    /// The object for `message`. With no path, it is shared by all places that have no settings of their own.
    pub fn object(&mut self, message: &MessageDescriptor, mode: Mode, at: Option<Vec<FieldDescriptor>>) -> ObjectId {
        let at = at.filter(|at| at.is_empty() || self.has_settings_beneath(&dotted(at)));
        let key = at.as_ref().map_or_else(|| format!(".{}", message.full_name()), |at| dotted(at));
        if let Some(id) = self.built.get(&(key.clone(), mode)) {
            return *id;
        }
        let suffix = if mode == Mode::Spec { "" } else { "ObservedState" };
        let name = format!("{}{suffix}", message.name());
        let checks = self.behaviors.messages.get(message.full_name()).map(|(_, config)| ObjectChecks {
            // No rule may refuse a status.
            rules: if mode == Mode::Spec { config.rules.clone() } else { Vec::new() },
            open: config.preserve_unknown_fields,
            ..ObjectChecks::default()
        });
        let (fields, checks) = (Vec::new(), checks.unwrap_or_default());
        let object = Object { name, message: Some(message.clone()), at: at.clone(), fields, checks, is_choice: false };
        let id = self.schema.add(object);
        self.built.insert((key, mode), id);

        let mut fields = Vec::new();
        for field in message.fields() {
            let at = at.as_ref().map(|at| [at, std::slice::from_ref(&field)].concat());
            if let Some(mode) = self.mode_of(&field, mode, at.as_deref().map(dotted).as_deref()) {
                fields.extend(self.views(&field, mode, at.as_deref()));
            }
        }
        self.schema.objects[id].fields = fields;
        id
    }

    fn has_settings_beneath(&self, path: &str) -> bool {
        let mut marked = self.reserved.iter().chain(self.behaviors.implied.keys());
        let reserved = marked.any(|field| field.strip_prefix(path).is_some_and(|rest| rest.starts_with('.')));
        reserved || self.behaviors.fields.reach_beneath(path) || self.behaviors.status.reach_beneath(path)
    }

    /// How `field` is shown in an object of `mode`, if at all.
    fn mode_of(&self, field: &FieldDescriptor, mode: Mode, path: Option<&str>) -> Option<Mode> {
        let rules = self.behaviors.rules(path, field);
        let is_reserved = path.is_some_and(|path| self.reserved.contains(path));
        match mode {
            _ if self.behaviors.is_omitted(path, field) => None,
            Mode::Spec => (!rules.output_only && !is_reserved).then_some(mode),
            _ if rules.secret => None,
            Mode::Whole => Some(mode),
            Mode::Observed if self.behaviors.status.of(path, field).is_some() => Some(Mode::Whole),
            Mode::Observed if is_reserved => None,
            Mode::Observed if rules.output_only => Some(Mode::Whole),
            Mode::Observed => self.leads_to_output(field, path, &mut HashSet::new()).then_some(mode),
        }
    }

    fn leads_to_output(&self, field: &FieldDescriptor, path: Option<&str>, seen: &mut HashSet<String>) -> bool {
        let Some(message) = nested_message(field) else { return false };
        let path = path.filter(|path| self.has_settings_beneath(path));
        if path.is_none() && !seen.insert(message.full_name().to_owned()) {
            return false;
        }
        message.fields().any(|child| {
            let path = path.map(|path| format!("{path}.{}", child.name()));
            let (path, behaviors) = (path.as_deref(), self.behaviors);
            let rules = behaviors.rules(path, &child);
            let is_shown = || rules.output_only || behaviors.status.of(path, &child).is_some();
            !behaviors.is_omitted(path, &child)
                && !rules.secret
                && (is_shown() || self.leads_to_output(&child, path, seen))
        })
    }

    /// The KRM fields that stand for one proto field.
    fn views(&mut self, field: &FieldDescriptor, mode: Mode, at: Option<&[FieldDescriptor]>) -> Vec<Field> {
        let path = at.map(dotted);
        let (section, settings) = self.settings_of(field, mode, path.as_deref());
        let unset = FieldConfig::default();
        let config = settings.map_or(&unset, |(_, config)| config);
        let place = settings.map(|(key, _)| self.kind.layers.place(&[section, key])).unwrap_or_default();
        let rules = self.behaviors.rules(path.as_deref(), field);
        let is_checked = mode == Mode::Spec && self.kind.settings.crd.infer_validation != Some(false);
        let taker = path.as_ref().and_then(|path| self.behaviors.implied.get(path)?.taker.as_ref());
        let stated_on =
            taker.filter(|taker| taker.kind() == field.kind() && constraints::of(taker) != Constraints::default());
        let constraints = if is_checked { constraints::of(stated_on.unwrap_or(field)) } else { Constraints::default() };

        let mut views = Vec::new();
        for view in std::iter::once(config).chain(&config.also) {
            let site = Site {
                field,
                at: at.map(<[_]>::to_vec),
                mode,
                rules: rules.clone(),
                constraints: &constraints,
                config: view,
                place: place.clone(),
            };
            match self.view(&site, !views.is_empty()) {
                Ok(view) => views.push(view),
                Err(error) => self.errors.push(error),
            }
        }
        if let (Some(auth), Mode::Spec) = (&config.basic_auth, mode) {
            let source = Source::BasicAuth { username: auth.username.clone(), password: field.name().to_owned() };
            let string = |name| Field::new(name, Origin::Other(Source::Beside), Type::Leaf(Leaf::String), "");
            let fields = vec![Field { required: true, ..string("name") }, string("namespace")];
            let object = self.schema.add(Object { name: "BasicAuthRef".into(), fields, ..Object::default() });
            let about = "A Secret of type kubernetes.io/basic-auth.";
            views.push(Field::new(&auth.name, Origin::Other(source), Type::Object(object), about));
        }
        // Any one of several views will do, so none is required.
        let alone = views.len() == 1 && field.containing_oneof().is_none_or(|oneof| oneof.is_synthetic());
        let from_auth = || self.behaviors.fields.0.values().filter_map(|(_, config)| config.basic_auth.as_ref());
        let is_username = from_auth().any(|auth| auth.username.as_deref() == Some(field.name()));
        for view in &mut views {
            let is_supplied = rules.create_default.is_some() || rules.service_assigned;
            let is_demanded = constraints.required && config.required.is_none() && view.default.is_none();
            view.required =
                (rules.required || is_demanded) && !is_supplied && mode == Mode::Spec && alone && !is_username;
        }
        views
    }

    /// The settings that say how a field is shown, and the section that they are in.
    fn settings_of(
        &self,
        field: &FieldDescriptor,
        mode: Mode,
        path: Option<&str>,
    ) -> (&'static str, Option<&'a (String, FieldConfig)>) {
        let behaviors = self.behaviors;
        let own = behaviors.fields.of(path, field);
        match behaviors.status.of(path, field) {
            _ if mode == Mode::Spec => ("fields", own),
            Some(settings) => ("status", Some(settings)),
            None => ("fields", own.filter(|_| self.is_only_in_status(field, path))),
        }
    }

    fn is_only_in_status(&self, field: &FieldDescriptor, path: Option<&str>) -> bool {
        let resource = field.parent_pool().get_message_by_name(&self.behaviors.resource);
        let along = resource.zip(path).and_then(|(resource, path)| super::resolve(&resource, path)).unwrap_or_default();
        let is_output = |end: usize| self.behaviors.rules(Some(&dotted(&along[..=end])), &along[end]).output_only;
        self.behaviors.rules(path, field).output_only || (0..along.len()).any(is_output)
    }

    fn view(&mut self, site: &Site<'_>, is_alternative: bool) -> Result<Field, crate::Diagnostic> {
        let config = site.config;
        let (ty, values) = match super::values::table(site)? {
            Some((ty, table)) => (ty, Some(table)),
            None => (self.field_type(site)?, None),
        };
        let name = config.name.clone().unwrap_or_else(|| self.default_name(site.field, &ty));
        if !config.move_to.iter().flat_map(|path| path.split('.')).chain([name.as_str()]).all(naming::is_field_name) {
            return Err(site
                .place
                .clone()
                .says("this is not a name for a field", "use letters and digits, as in `displayName`"));
        }
        if config.move_to.is_some() && site.at.is_none() {
            return Err(site
                .place
                .clone()
                .says("`moveTo` needs one place to move from", "key the field by its proto path"));
        }
        let manual = (config.manual == Some(true)).then(|| {
            let stem = site.at.as_deref().map_or_else(|| site.field.name().to_owned(), dotted).replace('.', "_");
            if site.mode == Mode::Spec { stem } else { format!("{stem}_status") }
        });
        let move_to = config.move_to.clone().map(|path| (path, site.place.clone()));
        let is_named = config.name.is_some() || move_to.is_some();
        let origin = Origin::Proto(Mapping {
            path: vec![site.field.clone()],
            is_alternative,
            is_named,
            manual,
            values,
            move_to,
        });
        let mut view = Field::new(&name, origin, ty, config.description.clone().unwrap_or_default());
        if config.description.is_none() {
            view.comment = self.behaviors.comments.of_field(site.field);
        }
        view.schemaless = config.schemaless == Some(true);
        (view.open, view.embedded) =
            (config.preserve_unknown_fields == Some(true), config.embedded_resource == Some(true));
        if view.open && view.ty.object().is_none() {
            return Err(site.refuse("preserveUnknownFields", "a message with fields"));
        }
        if view.embedded && (view.schemaless || !matches!(view.ty.innermost(), Type::Leaf(Leaf::Struct))) {
            return Err(site.refuse("embeddedResource", "a google.protobuf.Struct"));
        }
        view.external_docs.clone_from(&config.external_docs);
        (view.column, view.place) = (config.column.as_ref().and_then(Switch::on), site.place.clone());
        if site.mode == Mode::Spec {
            view.default.clone_from(&config.default);
            view.list_key.clone_from(&site.rules.list_key);
            let infer = self.kind.settings.crd.infer_validation != Some(false);
            (view.validation, view.unchecked) = super::validation::of(site, &view, infer)?;
        } else if (site.rules.output_only || self.kind.is_standalone())
            && (config.validate.is_some() || config.default.is_some())
        {
            let cause = format!("`{}` is an output, and nothing in status is checked or defaulted", site.field.name());
            return Err(site.place.clone().says(cause, "remove `validate` and `default`"));
        }
        Ok(view)
    }

    fn default_name(&self, field: &FieldDescriptor, ty: &Type) -> String {
        let acronyms = &self.kind.settings.acronyms;
        if !matches!(ty.innermost(), Type::Reference(_)) {
            return naming::krm_name(field.name(), acronyms);
        }
        reference_name(field, matches!(ty, Type::List(_) | Type::Map(_)), acronyms)
    }
}

/// What a field is called by default when it is a reference, or `many` of them.
pub fn reference_name(field: &FieldDescriptor, many: bool, acronyms: &[String]) -> String {
    let one = if field.is_list() { naming::singular(field.name()) } else { field.name().to_owned() };
    let stem = ["_resource_name", "_name", "_ref"].iter().find_map(|suffix| one.strip_suffix(suffix)).unwrap_or(&one);
    format!("{}{}", naming::krm_name(stem, acronyms), if many { "Refs" } else { "Ref" })
}
