//! What an `AppBackend` is made of.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec};
use k8s_openapi::api::core::v1::{ConfigMap, ConfigMapEnvSource, Container, EnvFromSource, PodSpec, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use krmgen_component::{
    BuildError, Cell, Component, ContainerEditor, Containers, Generated, Guard, MetadataEditor, Mutation, Pods,
    Resource, Static, Workload,
};
use krmgen_kind::Reference;
use kube::ResourceExt;
use kube::core::ObjectMeta;
use pubsub_service::subscription::types::PubSubSubscriptionSpec;
use pubsub_service::topic::types::PubSubTopicSpec;
use redis_service::instance::types::{RedisInstanceSpec, RedisInstanceStatus};

use crate::api::app_backend::AppBackend;

pub const REDIS_HOST: Cell<String> = Cell::new("redis-host");
const REDIS_STATE: Cell<String> = Cell::new("redis-state");

const CONTAINER: &str = "app";

type Redis = Generated<RedisInstanceSpec, RedisInstanceStatus>;

pub fn component(backend: &AppBackend) -> Result<Component, BuildError> {
    let spec = &backend.spec;
    Component::builder("Ready")
        .version(spec.version.as_deref().unwrap_or_default())
        .grace_period(Duration::from_secs(spec.grace_seconds.unwrap_or_default().unsigned_abs()))
        .suspended(spec.suspended == Some(true))
        .resource(topic(backend))
        .resource(subscription(backend))
        .resource(redis(backend))
        .resource(settings(backend))
        .resource(application(backend))
        .build()
}

/// Every child has its owner's name.
fn metadata(backend: &AppBackend) -> ObjectMeta {
    ObjectMeta { name: backend.metadata.name.clone(), namespace: backend.namespace(), ..ObjectMeta::default() }
}

fn topic(backend: &AppBackend) -> Resource<Generated<PubSubTopicSpec>> {
    Generated::new(&pubsub_service::topic::KIND, metadata(backend), PubSubTopicSpec::default()).wrap()
}

fn subscription(backend: &AppBackend) -> Resource<Generated<PubSubSubscriptionSpec>> {
    let topic = Reference { name: Some(backend.name_any()), ..Reference::default() };
    let spec = PubSubSubscriptionSpec { topic_ref: Some(topic), ..PubSubSubscriptionSpec::default() };
    Generated::new(&pubsub_service::subscription::KIND, metadata(backend), spec).wrap()
}

fn redis(backend: &AppBackend) -> Resource<Redis> {
    let spec = RedisInstanceSpec {
        region: backend.spec.region.clone(),
        tier: Some("BASIC".to_owned()),
        memory_size_gb: Some(1),
        ..RedisInstanceSpec::default()
    };
    Redis::new(&redis_service::instance::KIND, metadata(backend), spec)
        .wrap()
        .fills(REDIS_STATE, |redis| redis.status.as_ref()?.state.clone())
        .fills(REDIS_HOST, |redis| redis.status.as_ref()?.host.clone())
}

fn settings(backend: &AppBackend) -> Resource<ConfigMap> {
    let data = ["TOPIC", "SUBSCRIPTION"].map(|key| (key.to_owned(), backend.name_any()));
    ConfigMap::wrap(ConfigMap { metadata: metadata(backend), data: Some(data.into()), ..ConfigMap::default() })
        .guard(REDIS_STATE.optional(), |state| match state.as_deref() {
            None | Some("CREATING") => Guard::Blocked("the cache does not serve yet".to_owned()),
            Some(_) => Guard::Open,
        })
        .mutation(Mutation::<ConfigMap>::reading("redis-host", REDIS_HOST, |edit, host| {
            edit.object().data.get_or_insert_default().insert("REDIS_HOST".to_owned(), host);
        }))
}

fn application(backend: &AppBackend) -> Resource<Deployment> {
    // Pods read the ConfigMap only as they start.
    let restart = Mutation::reading("restart-on-new-host", REDIS_HOST, |edit, host| {
        edit.pod_metadata(&Pods::all(), |pod| pod.set_annotation("platform.example.com/redis-host", &host));
    });
    let old_flag = Mutation::new("cache-flag", |edit| {
        edit.containers(&Containers::named(CONTAINER), |app| app.set_arg("--cache=$(REDIS_HOST)"));
    });
    let debug = Mutation::new("debug-log", |edit| {
        edit.containers(&Containers::all(), |container| container.set_env("LOG_LEVEL", "debug"));
    });
    Deployment::wrap(deployment(backend))
        .mutation(restart)
        .mutation(old_flag.for_versions("<2"))
        .mutation(debug.when(backend.spec.debug == Some(true)))
}

fn deployment(backend: &AppBackend) -> Deployment {
    let spec = &backend.spec;
    let [image, version] = [&spec.image, &spec.version].map(|text| text.as_deref().unwrap_or_default());
    let settings = ConfigMapEnvSource { name: backend.name_any(), optional: None };
    let container = Container {
        name: CONTAINER.to_owned(),
        image: Some(format!("{image}:{version}")),
        env_from: Some(vec![EnvFromSource { config_map_ref: Some(settings), ..EnvFromSource::default() }]),
        ..Container::default()
    };
    let labels = BTreeMap::from([("platform.example.com/backend".to_owned(), backend.name_any())]);
    let spec = DeploymentSpec {
        replicas: spec.replicas.and_then(|replicas| replicas.try_into().ok()),
        selector: LabelSelector { match_labels: Some(labels.clone()), match_expressions: None },
        template: PodTemplateSpec {
            metadata: Some(ObjectMeta { labels: Some(labels), ..ObjectMeta::default() }),
            spec: Some(PodSpec { containers: vec![container], ..PodSpec::default() }),
        },
        ..DeploymentSpec::default()
    };
    Deployment { metadata: metadata(backend), spec: Some(spec), status: None }
}
