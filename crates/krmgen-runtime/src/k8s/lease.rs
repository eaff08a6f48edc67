//! Leader election on a Lease. No clocks are compared: a standby takes over once it has seen no renewal for the
//! Lease's duration, and the leader stops acting a third of that sooner.

use std::time::{Duration, Instant};

use k8s_openapi::api::coordination::v1::{self as coordination, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::error::ClusterError;
use super::key::ObjectKey;
use super::object::Object;
use crate::fence::LeaderFence;

const HOLDER: &str = "spec.holderIdentity";
const ATTEMPTS_PER_DURATION: u32 = 10;

#[derive(Debug, thiserror::Error)]
pub enum Deposed {
    #[error("lost the {0}, which was taken or deleted; start again to stand by")]
    Taken(ObjectKey),
    #[error("lost the {0}, which was not renewed in time; start again to stand by")]
    Expired(ObjectKey),
}

pub struct Lease {
    cluster: Cluster,
    key: ObjectKey,
    identity: String,
    duration: Duration,
    fence: LeaderFence,
    ends: Instant,
}

impl Lease {
    /// `fence` holds from now on only while this process leads. `cluster` must not depend on it.
    pub fn new(cluster: Cluster, namespace: &str, name: &str, duration: Duration, fence: LeaderFence) -> Self {
        let key = ObjectKey::lease(namespace, name);
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| name.to_owned());
        let ends = Instant::now();
        fence.end_at(ends);
        Self { cluster, key, identity: format!("{host}_{}", uuid::Uuid::new_v4()), duration, fence, ends }
    }

    /// Waits until this process leads. Fails only if waiting cannot help, as with a missing permission.
    pub async fn acquire(&mut self) -> Result<(), ClusterError> {
        let mut last_change = None;
        loop {
            match self.try_acquire(&mut last_change).await {
                Ok(true) => break,
                Ok(false) => {}
                Err(error) if error.is_denied() => return Err(error),
                Err(error) => tracing::warn!("{error}"),
            }
            tokio::time::sleep(self.duration / ATTEMPTS_PER_DURATION).await;
        }
        tracing::info!("leading, as {} on the {}", self.identity, self.key);
        Ok(())
    }

    /// `last_change` is the version of the Lease last seen, and when it was first seen.
    async fn try_acquire(&mut self, last_change: &mut Option<(String, Instant)>) -> Result<bool, ClusterError> {
        let current = self.cluster.get(&self.key).await?;
        let version = current.as_ref().map_or("", Object::resource_version);
        let holder = current.as_ref().map(|lease| lease.text(HOLDER));
        let is_free = match holder {
            // The leader may not yet know that its Lease was deleted.
            None => last_change.is_none(),
            Some(holder) => holder.is_none_or(|holder| holder == self.identity),
        };
        if let (None, Some(holder), false) = (&last_change, holder.flatten(), is_free) {
            tracing::info!("standing by, while {holder} holds the {}", self.key);
        }
        if !is_free {
            last_change.take_if(|(seen, _)| seen != version);
            let (_, since) = last_change.get_or_insert_with(|| (version.to_owned(), Instant::now()));
            let theirs = current.as_ref().and_then(|lease| lease.0["spec"]["leaseDurationSeconds"].as_u64());
            if since.elapsed() < theirs.map_or(self.duration, Duration::from_secs) {
                return Ok(false);
            }
        }

        let (started, now) = (Instant::now(), MicroTime(Timestamp::now()));
        let transitions = current.as_ref().map(|lease| lease.0["spec"]["leaseTransitions"].as_i64().unwrap_or(0));
        let spec = LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: self.duration.as_secs().try_into().ok(),
            acquire_time: Some(now.clone()),
            renew_time: Some(now),
            lease_transitions: transitions.map_or(0, |count| count + 1).try_into().ok(),
            ..LeaseSpec::default()
        };
        let written = if let Some(lease) = &current {
            self.replace(lease, json!(spec)).await
        } else {
            let metadata = ObjectMeta { name: Some(self.key.name.clone()), ..ObjectMeta::default() };
            self.cluster.create(&self.key, &json!(coordination::Lease { metadata, spec: Some(spec) })).await
        };
        match written {
            Ok(()) => self.extend_from(started),
            Err(error) if error.is_conflict() => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    /// Renews the Lease for as long as that works. The fence has closed when this returns.
    pub async fn keep(&mut self) -> Deposed {
        let deposed = loop {
            let attempt = async {
                tokio::time::sleep(self.duration / ATTEMPTS_PER_DURATION).await;
                let started = Instant::now();
                let renewal = LeaseSpec { renew_time: Some(MicroTime(Timestamp::now())), ..LeaseSpec::default() };
                Ok::<_, ClusterError>(self.write_if_ours(json!(renewal)).await?.then_some(started))
            };
            match tokio::time::timeout_at(self.ends.into(), attempt).await {
                Ok(Ok(None)) => break Deposed::Taken(self.key.clone()),
                Ok(Ok(Some(started))) if self.fence.holds() => self.extend_from(started),
                Ok(Err(error)) if self.fence.holds() => tracing::warn!("{error}"),
                _ => break Deposed::Expired(self.key.clone()),
            }
        };
        self.fence.end_at(Instant::now());
        deposed
    }

    /// Lets a standby take over at once.
    pub async fn release(self) {
        self.fence.end_at(Instant::now());
        let release = async {
            // A `LeaseSpec` cannot say null, which is how a patch removes a field.
            let vacancy = json!({"holderIdentity": null});
            // A renewal that was cut short may still land.
            match self.write_if_ours(vacancy.clone()).await {
                Err(error) if error.is_conflict() => self.write_if_ours(vacancy).await,
                released => released,
            }
        };
        match tokio::time::timeout(self.duration / 3, release).await {
            Ok(Ok(_)) => tracing::info!("released the {}", self.key),
            Ok(Err(error)) => tracing::warn!("{error}"),
            Err(_) => tracing::warn!("the {} is left to expire", self.key),
        }
    }

    /// `started` is from before the write, and so from before any standby began to count.
    fn extend_from(&mut self, started: Instant) {
        self.ends = started + self.duration * 2 / 3;
        self.fence.end_at(self.ends);
    }

    async fn write_if_ours(&self, spec: Value) -> Result<bool, ClusterError> {
        let ours = self.cluster.get(&self.key).await?.filter(|lease| lease.text(HOLDER) == Some(&self.identity));
        let Some(lease) = ours else { return Ok(false) };
        self.replace(&lease, spec).await.map(|()| true)
    }

    async fn replace(&self, read: &Object, spec: Value) -> Result<(), ClusterError> {
        let patch = json!({"metadata": {"resourceVersion": read.resource_version()}, "spec": spec});
        self.cluster.merge(&self.key, &patch).await.map(drop)
    }
}
