//! See journals/alloydb.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use krmgen_kind::json::Value;

use crate::pb::{self, restore_cluster_request::Source};

const ADMIN: &str = "google.cloud.alloydb.v1beta.AlloyDBAdmin";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::Cluster;

    fn guard(
        &self,
        _: Context<'_>,
        verb: Verb,
        desired: Option<&pb::Cluster>,
        actual: Option<&pb::Cluster>,
    ) -> Result<(), String> {
        match (verb, desired.map(|cluster| cluster.cluster_type), actual) {
            (Verb::Update, Some(wanted @ 1..), Some(actual)) if wanted != actual.cluster_type => {
                Err("spec.clusterType differs from the cluster's, and this controller never promotes or switches over \
                     a cluster; do that with the service's own tools, then make the spec agree"
                    .to_owned())
            }
            _ => Ok(()),
        }
    }

    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        service.send(if verb == Verb::Create { creation(call, context.spec)? } else { call }).await
    }
}

/// A restored cluster and a secondary one each have a method of their own.
fn creation(call: Call, spec: &Value) -> Result<Call, CallError> {
    let pb::CreateClusterRequest { parent, cluster_id, cluster, request_id, validate_only } = call.decode()?;
    if let Some(source) = restore_source(spec)? {
        let request =
            pb::RestoreClusterRequest { parent, cluster_id, cluster, request_id, validate_only, source: Some(source) };
        return Ok(Call::new(&format!("{ADMIN}.RestoreCluster"), &request));
    }
    if cluster.as_ref().is_some_and(|cluster| cluster.cluster_type() == pb::ClusterClusterType::Secondary) {
        let request = pb::CreateSecondaryClusterRequest { parent, cluster_id, cluster, request_id, validate_only };
        return Ok(Call::new(&format!("{ADMIN}.CreateSecondaryCluster"), &request));
    }
    Ok(call)
}

/// A source that is only half given is an error: an empty cluster must never stand in for a restored one.
fn restore_source(spec: &Value) -> Result<Option<Source>, CallError> {
    let refuse = |message: &str| CallError::new(Code::InvalidArgument, message);
    let name = |reference: &Value| {
        reference["external"].as_str().map(str::to_owned).ok_or_else(|| refuse("a restore source needs its reference"))
    };
    match (spec.get("restoreBackupSource"), spec.get("restoreContinuousBackupSource")) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => {
            Err(refuse("give only one of spec.restoreBackupSource and spec.restoreContinuousBackupSource"))
        }
        (Some(backup), None) => Ok(Some(Source::BackupSource(pb::BackupSource {
            backup_name: name(&backup["backupNameRef"])?,
            ..Default::default()
        }))),
        (None, Some(continuous)) => {
            let time = continuous["pointInTime"].as_str().and_then(|time| time.parse().ok());
            let time =
                time.ok_or_else(|| refuse("spec.restoreContinuousBackupSource.pointInTime must be an RFC 3339 time"))?;
            let cluster = name(&continuous["clusterRef"])?;
            Ok(Some(Source::ContinuousBackupSource(pb::ContinuousBackupSource { cluster, point_in_time: Some(time) })))
        }
    }
}

#[cfg(test)]
mod tests {
    use krmgen_kind::serde_json::json;

    use super::*;

    fn create(cluster_type: pb::ClusterClusterType, spec: &Value) -> Result<Call, CallError> {
        let cluster = Some(pb::Cluster { cluster_type: cluster_type.into(), ..Default::default() });
        let request =
            pb::CreateClusterRequest { cluster_id: "c".into(), request_id: "r".into(), cluster, ..Default::default() };
        creation(Call::new("CreateCluster", &request), spec)
    }

    #[test]
    fn the_type_picks_the_method() {
        assert_eq!(create(pb::ClusterClusterType::Primary, &json!({})).unwrap().method, "CreateCluster");
        let call = create(pb::ClusterClusterType::Secondary, &json!({})).unwrap();
        assert_eq!(call.method, format!("{ADMIN}.CreateSecondaryCluster"));
        assert_eq!(call.decode::<pb::CreateSecondaryClusterRequest>().unwrap().request_id, "r");
    }

    #[test]
    fn a_source_restores() {
        let spec = json!({"restoreBackupSource": {"backupNameRef": {"external": "b"}}});
        let request: pb::RestoreClusterRequest =
            create(pb::ClusterClusterType::Primary, &spec).unwrap().decode().unwrap();
        let backup = pb::BackupSource { backup_name: "b".into(), ..Default::default() };
        assert_eq!((request.cluster_id.as_str(), request.source), ("c", Some(Source::BackupSource(backup))));
    }

    #[test]
    fn half_a_source_creates_nothing() {
        let spec = json!({"restoreContinuousBackupSource": {"clusterRef": {"external": "old"}}});
        assert_eq!(create(pb::ClusterClusterType::Primary, &spec).err().unwrap().code, Code::InvalidArgument);
    }
}
