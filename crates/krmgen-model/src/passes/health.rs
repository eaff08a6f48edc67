//! Reads a kind's category, and what each of its states means, from the names of those states.

use std::collections::BTreeMap;

use krmgen_definition::HealthRules;
use krmgen_kind::health::{Category, Health};
use prost_reflect::Kind;

use super::Draft;
use crate::config::{CategoryConfig, HealthConfig, Switch};
use crate::diagnostic::suggest;
use crate::schema;
use crate::targets::Targets;

const USUAL_FIELDS: [&str; 5] = ["state", "status", "status.state", "state.code", "lifecycle_state"];

/// What a state's name says, whatever the category.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sense {
    Failed,
    Cancelled,
    Off,
    Impaired,
    Scaling,
    Changing,
    Starting,
    /// For someone or something outside.
    Waiting,
    Finished,
    Running,
    Ready,
}

/// The first sense that has a word of the name counts, so `UPDATE_FAILED` has failed and `NOT_READY` is off.
const WORDS: &[(Sense, &str)] = &[
    (Sense::Failed, "FAILED FAILURE ERROR ERRORED INVALID REJECTED DENIED UNHEALTHY BROKEN UNUSABLE TIMEOUT"),
    (Sense::Cancelled, "CANCELLED CANCELED ABORTED EXPIRED"),
    (Sense::Off, "NOT STOPPED SUSPENDED DISABLED PAUSED INACTIVE DELETED DESTROYED TERMINATED UNAVAILABLE CLOSED"),
    (Sense::Impaired, "DEGRADED"),
    (Sense::Scaling, "SCALING RESIZING"),
    (
        Sense::Changing,
        "UPDATING UPGRADING MAINTENANCE REPAIRING RESTARTING RECONCILING MIGRATING IMPORTING EXPORTING RESTORING \
         FAILING PROMOTING DELETING DELETION STOPPING SUSPENDING PAUSING CANCELLING CANCELING CANCELLATION",
    ),
    (Sense::Starting, "CREATING PROVISIONING STARTING INITIALIZING BOOTSTRAPPING DEPLOYING RESUMING ACTIVATING"),
    (Sense::Waiting, "PENDING QUEUED SCHEDULED WAITING AWAITING REQUESTED"),
    (Sense::Finished, "SUCCEEDED SUCCESS SUCCESSFUL COMPLETED COMPLETE FINISHED DONE"),
    (Sense::Running, "RUNNING PROGRESS"),
    (Sense::Ready, "ACTIVE READY AVAILABLE ENABLED HEALTHY ONLINE SERVING STABLE OK CREATED ACCEPTED ESTABLISHED"),
];

fn sense(state: &str) -> Option<Sense> {
    let says = |words: &str| state.split('_').any(|word| words.split(' ').any(|known| known == word));
    WORDS.iter().find(|(_, words)| says(words)).map(|(sense, _)| *sense)
}

fn category(states: &[String], reconciles: bool) -> Category {
    let has = |wanted: Sense| states.iter().any(|state| sense(state) == Some(wanted));
    if has(Sense::Finished) && (has(Sense::Running) || !has(Sense::Ready)) {
        Category::Task
    } else if !has(Sense::Ready) && !has(Sense::Running) {
        if reconciles { Category::Workload } else { Category::Static }
    } else if has(Sense::Waiting) && !has(Sense::Starting) && !has(Sense::Running) {
        Category::Integration
    } else if reconciles || [Sense::Starting, Sense::Changing, Sense::Failed, Sense::Waiting].into_iter().any(has) {
        Category::Workload
    } else {
        // It is on or off as its user says.
        Category::Static
    }
}

fn meaning(category: Category, sense: Sense) -> Health {
    use Sense::{Cancelled, Changing, Failed, Finished, Impaired, Off, Ready, Running, Scaling, Starting, Waiting};
    match (category, sense) {
        (Category::Task, Finished) => Health::Completed,
        (Category::Task, Failed | Cancelled) => Health::TaskFailing,
        (Category::Task, Starting | Waiting | Off | Ready) => Health::TaskPending,
        (Category::Task, _) => Health::TaskRunning,
        (_, Off | Cancelled) => Health::Down,
        (_, Impaired) => Health::Degraded,
        (Category::Integration, Ready | Running | Finished) => Health::Operational,
        (Category::Integration, Failed) => Health::OperationFailing,
        (Category::Integration, _) => Health::OperationPending,
        (_, Ready | Running | Finished) => Health::Healthy,
        (_, Failed) => Health::Failing,
        (_, Starting | Waiting) => Health::Creating,
        (_, Scaling) => Health::Scaling,
        (_, Changing) => Health::Updating,
    }
}

pub fn find_health(draft: &mut Draft<'_>, _: &Targets) {
    let Some(config) = draft.settings.health.as_ref().map_or(Some(HealthConfig::default()), Switch::on) else { return };
    let message = draft.kind.message.clone();
    let states_at = |path: &str| {
        let fields = schema::resolve(&message, path).filter(|fields| fields.iter().all(|field| !field.is_list()))?;
        let is_output = draft.behaviors.rules(Some(fields[0].name()), &fields[0]).output_only;
        let Kind::Enum(states) = fields.last()?.kind() else { return None };
        let states = states.values().filter(|state| state.number() != 0).map(|state| state.name().to_owned());
        (is_output || config.field.is_some()).then(|| (path.to_owned(), states.collect::<Vec<_>>()))
    };
    let found = config.field.as_deref().map_or_else(|| USUAL_FIELDS.into_iter().find_map(states_at), states_at);
    if let (Some(path), None) = (&config.field, &found) {
        let remedy = "name a field that holds one enum, or write a `health` hook";
        return draft.fail(&["health", "field"], format!("`{path}` is not the resource's state"), remedy);
    }
    let (field, names) = found.unzip();
    let names = names.unwrap_or_default();
    let flag = message.get_field_by_name("reconciling").filter(|flag| flag.kind() == Kind::Bool && !flag.is_list());
    let category = match config.category {
        None => category(&names, flag.is_some()),
        Some(CategoryConfig::Static) => Category::Static,
        Some(CategoryConfig::Workload) => Category::Workload,
        Some(CategoryConfig::Task) => Category::Task,
        Some(CategoryConfig::Integration) => Category::Integration,
    };
    let because = match (&field, &flag) {
        (Some(field), _) => format!("the names of the states in `{field}` suggest it"),
        (None, Some(_)) => "the resource has a `reconciling` flag".to_owned(),
        (None, None) => "the resource has no state and no `reconciling` flag".to_owned(),
    };
    draft.explain_setting(&["health", "category"], "health", format!("{category:?}").to_lowercase(), because);
    if category == Category::Static {
        if !config.states.is_empty() || config.field.is_some() || config.grace_seconds.is_some() {
            let remedy = "set `category` to workload, task or integration";
            draft.fail(&["health"], "the kind is static, so nothing reads these settings", remedy);
        }
        return;
    }
    let mut states: BTreeMap<_, _> =
        names.iter().filter_map(|name| Some((name.clone(), meaning(category, sense(name)?)))).collect();
    let allowed = Health::ALL.into_iter().filter(|health| health.category().is_none_or(|its| its == category));
    let allowed: Vec<_> = allowed.map(|health| health.to_string()).collect();
    for (name, word) in &config.states {
        let keys = ["health", "states", name];
        match Health::parse(word).filter(|_| allowed.contains(word)) {
            _ if !names.contains(name) => {
                draft.fail(&keys, format!("there is no state `{name}`"), suggest(name, &names));
            }
            None => draft.fail(&keys, format!("a {category:?} cannot be `{word}`"), suggest(word, &allowed)),
            Some(health) => drop(states.insert(name.clone(), health)),
        }
    }
    let (reconciling, grace_seconds) = (flag.map(|flag| flag.name().to_owned()), config.grace_seconds);
    let grace_seconds = grace_seconds.unwrap_or(HealthRules::GRACE_SECONDS);
    // States of which none is known to be good say less than the flag alone.
    let field = field.filter(|_| reconciling.is_none() || states.values().any(|health| health.is_converged()));
    draft.kind.definition.health = Some(HealthRules { category, field, states, reconciling, grace_seconds });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(states: &str) -> (Category, Vec<String>) {
        let states: Vec<_> = states.split(' ').map(str::to_owned).collect();
        let category = category(&states, false);
        let word = |state: &String| sense(state).map_or("?".to_owned(), |sense| meaning(category, sense).to_string());
        (category, states.iter().map(word).collect())
    }

    #[test]
    fn the_names_of_the_states_give_the_category_and_their_meanings() {
        for (states, category, meanings) in [
            (
                "CREATING READY UPDATE_FAILED RESIZING NOT_READY ODD",
                Category::Workload,
                "Creating Healthy Failing Scaling Down ?",
            ),
            ("QUEUED RUNNING JOB_SUCCEEDED CANCELLED", Category::Task, "TaskPending TaskRunning Completed TaskFailing"),
            (
                "PENDING_APPROVAL ACCEPTED REJECTED",
                Category::Integration,
                "OperationPending Operational OperationFailing",
            ),
        ] {
            let (found, words) = read(states);
            assert_eq!((found, words.join(" ").as_str()), (category, meanings));
        }
        assert_eq!(read("ENABLED DISABLED").0, Category::Static);
    }
}
