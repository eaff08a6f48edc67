//! See journals/alloydb.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{self, InstanceInstanceType as InstanceType};

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::Instance;

    /// `instanceTypeRef` gives a type, or a cluster's. A cluster that states none gives its name, and is a primary.
    fn normalize(&self, context: Context<'_>, desired: &mut pb::Instance, _: Option<&pb::Instance>) {
        match context.spec["instanceTypeRef"]["external"].as_str().filter(|_| desired.instance_type == 0) {
            Some(cluster) if cluster.contains('/') => desired.set_instance_type(InstanceType::Primary),
            Some(name) => desired.set_instance_type(InstanceType::from_str_name(name).unwrap_or_default()),
            None => {}
        }
    }

    fn guard(
        &self,
        _: Context<'_>,
        verb: Verb,
        _: Option<&pb::Instance>,
        actual: Option<&pb::Instance>,
    ) -> Result<(), String> {
        if verb == Verb::Delete && actual.is_some_and(|instance| instance.instance_type() == InstanceType::Secondary) {
            return Err(
                "a secondary instance goes only with its cluster; delete the cluster with spec.deletionPolicy \
                        FORCE, or set the deletion policy of this object to `abandon`"
                    .to_owned(),
            );
        }
        Ok(())
    }

    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        if verb == Verb::Create {
            let pb::CreateInstanceRequest { parent, instance_id, instance, request_id, validate_only } =
                call.decode()?;
            if instance.as_ref().is_some_and(|instance| instance.instance_type() == InstanceType::Secondary) {
                let request =
                    pb::CreateSecondaryInstanceRequest { parent, instance_id, instance, request_id, validate_only };
                return service
                    .send(Call::new("google.cloud.alloydb.v1beta.AlloyDBAdmin.CreateSecondaryInstance", &request))
                    .await;
            }
        }
        service.send(call).await
    }
}
