//! Whether resources are managed, adopted and deleted: as the object says, else its namespace, else the installation.

use krmgen_kind::ResourceName;

use crate::catalog::LoadedKind;
use crate::plan::{AdoptionPolicy, Blocked, DeletionPolicy, Mode, Object, Reason};

/// The installation's policies.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Defaults {
    /// How far the controller goes, unless the object or its namespace says. A pause holds whatever they say
    #[arg(long, value_enum, value_name = "MODE", default_value = "manage")]
    mode: Mode,
    /// What deleting an object does to its resource, unless the object or its namespace says
    #[arg(long, value_enum, value_name = "POLICY", default_value = "delete")]
    deletion_policy: DeletionPolicy,
    /// Whether an object takes over a resource that exists already, unless the object or its namespace says
    #[arg(long, value_enum, value_name = "POLICY", default_value = "adopt")]
    adoption_policy: AdoptionPolicy,
}

impl Defaults {
    /// With a sentence that says what set it. A pause at any level holds, so that one command stops everything.
    pub fn mode(
        self,
        kind: &LoadedKind,
        object: &Object,
        namespace: Option<&Object>,
    ) -> Result<(Mode, String), Blocked> {
        let of_namespace = namespace.map_or(Ok(None), |it| it.mode(kind).map_err(|mistake| in_namespace(it, &mistake)));
        let levels = [
            (object.mode(kind), "the object's `mode` annotation"),
            (of_namespace, "the namespace's `mode` annotation"),
            (Ok(Some(self.mode)), "the manager's --mode"),
        ];
        let paused = levels.iter().find(|(mode, _)| *mode == Ok(Some(Mode::Pause)));
        let (mode, source) = paused.or_else(|| levels.iter().find(|(mode, _)| *mode != Ok(None))).unwrap_or(&levels[2]);
        Ok(match mode.clone()?.unwrap_or(self.mode) {
            Mode::Manage => (Mode::Manage, String::new()),
            Mode::Observe => (Mode::Observe, format!("Only observed, by {source}")),
            Mode::Pause => (Mode::Pause, format!("Paused by {source}")),
        })
    }

    pub fn deletion(
        self,
        kind: &LoadedKind,
        object: &Object,
        namespace: Option<&Object>,
    ) -> Result<DeletionPolicy, Blocked> {
        Ok(nearest(object, namespace, |object| object.deletion_policy(kind))?.unwrap_or(self.deletion_policy))
    }

    /// Fails unless the object may take over `name`, which it did not create.
    pub fn allow_adoption(
        self,
        kind: &LoadedKind,
        object: &Object,
        namespace: Option<&Object>,
        name: &ResourceName,
    ) -> Result<(), Blocked> {
        match nearest(object, namespace, |object| object.adoption_policy(kind))?.unwrap_or(self.adoption_policy) {
            AdoptionPolicy::Adopt => Ok(()),
            AdoptionPolicy::Never => Err(Blocked::because(
                Reason::ManagementConflict,
                format!(
                    "{name} exists already, and the adoption policy is `never`; use another name, or set the \
                     annotation {} to `adopt`",
                    kind.qualified("adoption-policy")
                ),
            )),
        }
    }
}

fn in_namespace(namespace: &Object, mistake: &Blocked) -> Blocked {
    Blocked::new(format!("Namespace {}: {mistake}", namespace.name()))
}

fn nearest<T>(
    object: &Object,
    namespace: Option<&Object>,
    read: impl Fn(&Object) -> Result<Option<T>, Blocked>,
) -> Result<Option<T>, Blocked> {
    match (read(object)?, namespace) {
        (None, Some(namespace)) => read(namespace).map_err(|mistake| in_namespace(namespace, &mistake)),
        (own, _) => Ok(own),
    }
}
