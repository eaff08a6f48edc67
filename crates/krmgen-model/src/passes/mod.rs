//! From a kind's config and protos to its model, in small steps.

mod added;
mod collections;
mod constraints;
mod declarations;
mod endpoint;
mod extras;
mod field_keys;
mod health;
mod identity;
mod immutability;
mod issued;
mod kubectl;
mod layout;
mod lives;
mod methods;
mod names;
mod options;
mod part;
mod plain;
mod protocol;
mod reasons;
mod recursion;
mod referents;
mod routes;
mod rules;
mod sending;
mod shape;
mod size;
mod stage;
mod standalone;
mod stubs;
#[cfg(test)]
mod tests;
mod unfit;
mod unused;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};

use krmgen_definition::Definition;
use prost_reflect::DescriptorPool;
pub use shape::RUNTIME_STATUS;
use stage::{Called, Fresh, Named, Reviewed, Shaped, Stage, Staged, passes};

use crate::Kind;
use crate::behavior::{Behaviors, FieldSettings};
use crate::config::{Config, IamKind, KindConfig, ResourceConfig};
use crate::diagnostic::{Diagnostic, Diagnostics, Place};
use crate::explanation::Record;
use crate::protos::{Comments, Protos};
use crate::resource::{Resource, Unmanageable};
use crate::schema::Schema;
use crate::targets::Targets;

/// What a kind can settle alone. After these, it can be the target of another's references.
const ALONE: Stage<Fresh, Named> = passes![
    names::name_the_crd,
    methods::choose_methods,
    field_keys::resolve_field_keys,
    added::imply_settings,
    plain::imply_settings,
    rules::resolve_message_keys,
];

/// How the service is called. In this list and the next, each pass reads what those before it wrote.
const CALLS: Stage<Named, Called> = passes![
    identity::choose_id,
    lives::read_name_settings,
    methods::lay_out_requests,
    stubs::find_list,
    routes::lay_out_routes,
    added::lay_out_reads,
    plain::settle_roles,
    endpoint::find_endpoint,
    options::find_labels,
    options::find_update_time,
    options::find_tombstone,
    protocol::find_token,
    protocol::find_operation,
    protocol::describe_methods,
    plain::describe_replies,
];

/// The spec, the status and the rules of their fields.
const FIELDS: Stage<Called, Shaped> = passes![
    options::read_quirks,
    plain::spell_mask,
    plain::lift_envelopes,
    lives::find_vacancy,
    lives::allow_sharing,
    lives::read_annotations,
    routes::read_stop,
    health::find_health,
    shape::build_spec_and_status,
    collections::expand_ids,
    identity::add_name_fields,
    extras::add_extra_fields,
    extras::add_request_options,
    collections::lay_out_collections,
    sending::check_fields,
    sending::check_mask,
    shape::settle_names,
    shape::require_what_list_needs,
    constraints::settle_constraints,
    shape::settle_required,
    layout::tabulate_rules,
    added::mark_fields,
    plain::mark_fields,
    lives::read_mock_values,
    rules::settle_rules,
    issued::find_issued,
    rules::infer_checks,
    recursion::report_cycles,
    immutability::freeze_fields,
    size::fit_the_crd,
    kubectl::settle_columns,
    kubectl::check_subresources,
    layout::lower_schema,
    referents::name_referents,
    declarations::declare_fields,
];

/// What takes the place of [`ALONE`] for a part, and of [`CALLS`] once its document has been laid out.
const PART_ALONE: Stage<Fresh, Named> =
    passes![names::name_the_crd, field_keys::resolve_field_keys, rules::resolve_message_keys];
const PART_CALLS: Stage<Named, Called> =
    passes![options::find_labels, options::find_update_time, protocol::describe_methods];

/// The IAM kinds call no method of their own, and their names come from their targets.
const POLICY_FIELDS: Stage<Named, Shaped> = passes![
    options::read_quirks,
    shape::build_spec_and_status,
    part::add_member_fields,
    shape::settle_names,
    shape::settle_required,
    layout::tabulate_rules,
    rules::settle_rules,
    rules::infer_checks,
    immutability::freeze_fields,
    kubectl::settle_columns,
    layout::lower_schema,
    referents::name_referents,
    declarations::declare_fields,
];

/// What takes the place of all these for a standalone kind.
const STANDALONE_ALONE: Stage<Fresh, Named> =
    passes![names::name_the_crd, standalone::mark_status, field_keys::resolve_field_keys, rules::resolve_message_keys];
const STANDALONE_TOGETHER: Stage<Named, Shaped> = passes![
    shape::build_spec_and_status,
    standalone::lift_parts,
    extras::add_extra_fields,
    standalone::simplify_types,
    shape::settle_names,
    constraints::settle_constraints,
    shape::settle_required,
    layout::tabulate_rules,
    rules::settle_rules,
    rules::infer_checks,
    recursion::report_cycles,
    immutability::freeze_fields,
    size::fit_the_crd,
    kubectl::settle_columns,
    kubectl::check_subresources,
    layout::lower_schema,
];

/// The last stage of every kind.
const REVIEW: Stage<Shaped, Reviewed> =
    passes![unused::refuse_unused_settings, unfit::refuse_unfit_requests, reasons::explain_fields];

/// A kind on its way through the passes.
pub struct Draft<'a> {
    project: &'a Config,
    config: &'a KindConfig,
    settings: ResourceConfig,
    resource: Resource,
    behaviors: Behaviors<'a>,
    /// Proto paths that the runtime fills in, and so are not in the spec.
    reserved: HashSet<String>,
    kind: Kind,
    errors: Diagnostics,
    warnings: Vec<Diagnostic>,
    /// The name of the pass that is running.
    pass: &'static str,
    /// The reasons so far. A pass that only reads the draft can add one too.
    record: RefCell<Record>,
}

pub fn run(project: &Config, protos: &Protos) -> Result<(Vec<Kind>, Vec<Diagnostic>), Diagnostics> {
    let mut errors = Diagnostics::default();
    let (drafts, mut targets) = start(project, protos, &mut errors);
    // A kind whose message is unknown has its error already. References to it are no further mistakes.
    let configs = project.kinds.iter().chain(&project.standalone);
    let lost = configs.clone().filter(|kind| !drafts.iter().any(|draft| draft.config.kind == kind.kind));
    targets.0.extend(lost.map(names::as_unknown_target));
    if drafts.len() == configs.count() {
        field_keys::check_shared_keys(&drafts, &mut errors);
    }
    let (mut kinds, mut warnings) = (Vec::new(), Vec::new());
    let (parts, wholes): (Vec<_>, Vec<_>) = drafts.into_iter().enumerate().partition(|(_, draft)| part::is_part(draft));
    let mut drafts: BTreeMap<_, _> =
        wholes.into_iter().map(|(index, draft)| (index, finish(draft, &targets))).collect();
    let wholes: Vec<_> = drafts.values().filter(|draft| draft.is_reconciled()).map(|draft| &draft.kind).collect();
    let parts: Vec<_> =
        parts.into_iter().map(|(index, draft)| (index, finish_part(draft, &wholes, &targets))).collect();
    drafts.extend(parts);
    for mut draft in drafts.into_values() {
        errors.0.append(&mut draft.errors.0);
        warnings.append(&mut draft.warnings);
        kinds.push(draft.kind);
    }
    errors.or((kinds, warnings))
}

/// What the project's kinds can refer to.
pub fn targets(project: &Config, protos: &Protos) -> Result<Targets, Diagnostics> {
    let mut errors = Diagnostics::default();
    let (_, targets) = start(project, protos, &mut errors);
    errors.or(targets)
}

/// Builds one kind.
pub fn run_one(project: &Config, kind: &KindConfig, protos: &Protos, targets: &Targets) -> Result<Kind, Diagnostics> {
    let pool = plain::with_inputs(std::slice::from_ref(kind), &protos.pool)?;
    let draft = Staged::from(Draft::new(project, kind, &pool, &protos.comments)?);
    let draft = finish(draft.run(&ALONE, targets), targets);
    draft.errors.or(draft.kind)
}

fn start<'a>(project: &'a Config, protos: &'a Protos, errors: &mut Diagnostics) -> (Vec<Staged<'a, Named>>, Targets) {
    let mut targets = Targets::external(project, errors);
    let configs = project.kinds.iter().chain(&project.standalone);
    let pool = errors.keep(part::with_iam_messages(project, &protos.pool)).unwrap_or_else(|| protos.pool.clone());
    let pool = errors.keep(plain::with_inputs(&project.kinds, &pool)).unwrap_or(pool);
    let drafts = configs.filter_map(|kind| errors.keep(Draft::new(project, kind, &pool, &protos.comments)));
    let name = |draft: Draft<'a>| {
        let stage = match () {
            () if draft.config.is_standalone() => STANDALONE_ALONE,
            () if part::is_part(&draft) => PART_ALONE,
            () => ALONE,
        };
        Staged::from(draft).run(&stage, &targets)
    };
    let mut drafts: Vec<_> = drafts.map(name).collect();
    part::place_under_documents(&mut drafts);
    targets.0.splice(..0, drafts.iter().filter(|draft| !part::is_policy(draft)).map(|it| names::as_target(it)));
    names::check_distinct(&drafts, errors);
    (drafts, targets)
}

fn finish<'a>(draft: Staged<'a, Named>, targets: &Targets) -> Draft<'a> {
    let shaped = if draft.config.is_standalone() {
        draft.run(&STANDALONE_TOGETHER, targets)
    } else if draft.resource.check(draft.behaviors.comments).err().is_none_or(Unmanageable::is_harmless) {
        draft.run(&CALLS, targets).run(&FIELDS, targets)
    } else {
        return draft.give_up();
    };
    shaped.run(&REVIEW, targets).done()
}

fn finish_part<'a>(mut draft: Staged<'a, Named>, wholes: &[&Kind], targets: &Targets) -> Draft<'a> {
    let shaped = if let Some(role) = IamKind::role_of(&draft.config.message) {
        draft.step("part::lay_out_policy", |draft| part::lay_out_policy(draft, role, wholes, targets));
        draft.run(&POLICY_FIELDS, targets)
    } else if draft.step("part::lay_out_element", |draft| part::lay_out_element(draft, wholes, targets)).is_some() {
        draft.run(&PART_CALLS, targets).run(&FIELDS, targets)
    } else {
        return draft.give_up();
    };
    shaped.run(&REVIEW, targets).done()
}

impl<'a> Draft<'a> {
    fn new(
        project: &'a Config,
        config: &'a KindConfig,
        pool: &DescriptorPool,
        comments: &'a Comments,
    ) -> Result<Self, Diagnostic> {
        let message = standalone::root_message(config, pool)?;
        let described = pool.get_message_by_name(&config.message).unwrap_or_else(|| message.clone());
        let (fields, status) = <(FieldSettings, FieldSettings)>::default();
        let resource = message.full_name().to_owned();
        Ok(Self {
            project,
            config,
            settings: config.settings.clone(),
            resource: Resource::with(&message, &config.settings),
            behaviors: Behaviors {
                comments,
                resource,
                exists_by_itself: false,
                implied: BTreeMap::new(),
                fields,
                status,
                messages: BTreeMap::new(),
                inferred: RefCell::default(),
            },
            reserved: HashSet::new(),
            kind: Kind {
                config: config.clone(),
                comment: comments.of_message(&described),
                definition: Definition { message: message.full_name().to_owned(), ..Definition::default() },
                message,
                short_names: Vec::new(),
                schema: Schema::default(),
                methods: Vec::new(),
                packed: Vec::new(),
                roles: Vec::new(),
                limits: Vec::new(),
                record: Record::default(),
            },
            errors: Diagnostics::default(),
            warnings: Vec::new(),
            pass: "",
            record: RefCell::default(),
        })
    }

    /// Whether krmgen's controller writes its status.
    fn is_reconciled(&self) -> bool {
        !self.config.is_standalone()
    }

    /// Whether `place` is in the kind's own file, and not among the settings that it inherits.
    fn is_own(&self, place: &Place) -> bool {
        place.file == format!("{}/resource.yaml", self.config.folder())
    }

    fn place(&self, keys: &[&str]) -> Place {
        self.config.layers.place(keys)
    }

    fn fail(&mut self, keys: &[&str], cause: impl Into<String>, remedy: impl Into<String>) {
        self.errors.push(self.place(keys).says(cause, remedy));
    }

    /// Reports each of `paths` that names no field of the resource.
    fn check_paths<'p>(&mut self, keys: &[&str], paths: impl IntoIterator<Item = &'p String>) {
        for path in paths {
            let found = field_keys::resolve_path(&self.kind.message, path, self.place(keys));
            self.errors.keep(found);
        }
    }
}
