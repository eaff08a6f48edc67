//! Whether resources are adopted and deleted: as the object says, else its namespace, else the installation.

use krmgen_kind::ResourceName;

use crate::catalog::LoadedKind;
use crate::plan::{AdoptionPolicy, Blocked, DeletionPolicy, Object, Reason};

/// The installation's policies.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Defaults {
    /// What deleting an object does to its resource, unless the object or its namespace says
    #[arg(long, value_enum, value_name = "POLICY", default_value = "delete")]
    deletion_policy: DeletionPolicy,
    /// Whether an object takes over a resource that exists already, unless the object or its namespace says
    #[arg(long, value_enum, value_name = "POLICY", default_value = "adopt")]
    adoption_policy: AdoptionPolicy,
}

impl Defaults {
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

fn nearest<T>(
    object: &Object,
    namespace: Option<&Object>,
    read: impl Fn(&Object) -> Result<Option<T>, Blocked>,
) -> Result<Option<T>, Blocked> {
    match (read(object)?, namespace) {
        (None, Some(namespace)) => {
            read(namespace).map_err(|mistake| Blocked::new(format!("Namespace {}: {mistake}", namespace.name())))
        }
        (own, _) => Ok(own),
    }
}
