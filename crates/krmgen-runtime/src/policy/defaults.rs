//! Whether resources are managed, adopted and deleted: as the object says, else its namespace, else the installation.

use krmgen_definition::Input;

use crate::catalog::LoadedKind;
use crate::k8s::{Object, json_at};
use crate::lifecycle::{Consent, Policy, Removal};
use crate::plan::{AdoptionPolicy, Annotations, Blocked, DeletionPolicy, Mode, Reason};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModeSetting {
    pub mode: Mode,
    /// Says what set it.
    pub message: String,
}

/// The installation's policies.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Defaults {
    /// How far the controller goes, unless the object or its namespace says. A pause holds whatever they say
    #[arg(long, value_enum, value_name = "MODE", default_value = "manage")]
    mode: Mode,
    /// What deleting an object does to its resource, unless the object or its namespace says [default: delete what it
    /// created, and keep what it adopted]
    #[arg(long, value_enum, value_name = "POLICY")]
    deletion_policy: Option<DeletionPolicy>,
    /// Whether an object takes over a resource that exists already, unless the object or its namespace says [default:
    /// only if that changes nothing]
    #[arg(long, value_enum, value_name = "POLICY")]
    adoption_policy: Option<AdoptionPolicy>,
}

impl Defaults {
    /// A pause at any level holds, so that one command stops everything. `paused_by` names one from elsewhere.
    pub fn mode(
        self,
        kind: &LoadedKind,
        object: &Object,
        namespace: Option<&Object>,
        paused_by: Option<&str>,
    ) -> Result<ModeSetting, Blocked> {
        let of_namespace = namespace
            .map_or(Ok(None), |it| Annotations::of(kind, it).mode().map_err(|mistake| in_namespace(it, &mistake)));
        let levels = [
            (Annotations::of(kind, object).mode(), "the object's `mode` annotation"),
            (of_namespace, "the namespace's `mode` annotation"),
            (Ok(Some(self.mode)), "the manager's --mode"),
            (Ok(paused_by.map(|_| Mode::Pause)), paused_by.unwrap_or_default()),
        ];
        let paused = levels.iter().find(|(mode, _)| *mode == Ok(Some(Mode::Pause)));
        let (mode, source) = paused.or_else(|| levels.iter().find(|(mode, _)| *mode != Ok(None))).unwrap_or(&levels[2]);
        let mode = mode.clone()?.unwrap_or(self.mode);
        let message = match mode {
            Mode::Manage | Mode::Approve => String::new(),
            Mode::Observe => format!("Only observed, by {source}"),
            Mode::Pause => format!("Paused by {source}"),
        };
        Ok(ModeSetting { mode, message })
    }

    /// The terms of an object's deletion, and what is wrong if its policy is misspelt.
    pub fn removal(
        self,
        kind: &LoadedKind,
        object: &Object,
        namespace: Option<&Object>,
        mode: Mode,
    ) -> (Removal, Option<Blocked>) {
        let stated =
            nearest(kind, object, namespace, Annotations::deletion_policy).map(|it| it.or(self.deletion_policy));
        let spelling = Annotations::of(kind, object).check_spelling().and_then(|()| check_namespace(kind, namespace));
        let (policy, mistake) = match (stated, spelling) {
            (Ok(Some(DeletionPolicy::Abandon)), _) => (Policy::Abandon, None),
            (Err(mistake), _) | (_, Err(mistake)) => (Policy::Misspelt, Some(mistake)),
            (Ok(Some(DeletionPolicy::Delete)), _) => (Policy::Delete, None),
            (Ok(None), _) => (Policy::Unstated, None),
        };
        let in_spec = kind.definition.methods.delete.iter().flat_map(|delete| delete.request.values()).any(|input| {
            matches!(input, Input::Force { when: Some((path, value)) } if json_at(object.spec(), path) == Some(value))
        });
        let removal = Removal {
            policy,
            force: in_spec || Annotations::of(kind, object).force_destroy() == Ok(true),
            only_observed: mode == Mode::Observe,
            in_conflict: Reason::ManagementConflict.is_of(object.ready()),
        };
        (removal, mistake)
    }

    /// The terms on which its resource would be deleted, if the object lets that be replaced.
    pub fn replacement(self, kind: &LoadedKind, object: &Object, namespace: Option<&Object>) -> Option<Removal> {
        let is_allowed = Annotations::of(kind, object).may_replace() == Ok(true);
        is_allowed.then(|| self.removal(kind, object, namespace, Mode::Manage).0)
    }

    /// Whether the object may take over a resource that it did not create.
    pub fn consent(self, kind: &LoadedKind, object: &Object, namespace: Option<&Object>) -> Result<Consent, Blocked> {
        Ok(match nearest(kind, object, namespace, Annotations::adoption_policy)?.or(self.adoption_policy) {
            None => Consent::Unstated,
            Some(AdoptionPolicy::Adopt) => Consent::Adopt,
            Some(AdoptionPolicy::Never) => Consent::Never,
        })
    }
}

/// Fails if an annotation of the namespace is a near miss of one of ours.
pub fn check_namespace(kind: &LoadedKind, namespace: Option<&Object>) -> Result<(), Blocked> {
    namespace
        .map_or(Ok(()), |it| Annotations::of(kind, it).check_spelling().map_err(|mistake| in_namespace(it, &mistake)))
}

fn in_namespace(namespace: &Object, mistake: &Blocked) -> Blocked {
    Blocked::new(format!("Namespace {}: {mistake}", namespace.name()))
}

fn nearest<'a, T>(
    kind: &'a LoadedKind,
    object: &'a Object,
    namespace: Option<&'a Object>,
    read: impl Fn(Annotations<'a>) -> Result<Option<T>, Blocked>,
) -> Result<Option<T>, Blocked> {
    match (read(Annotations::of(kind, object))?, namespace) {
        (None, Some(it)) => read(Annotations::of(kind, it)).map_err(|mistake| in_namespace(it, &mistake)),
        (own, _) => Ok(own),
    }
}
