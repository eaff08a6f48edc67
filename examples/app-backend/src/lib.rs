//! An `AppBackend` stands for a topic, a subscription, a Redis instance, a ConfigMap and a Deployment.

pub mod api;
pub mod backend;

use krmgen_kind::Kind;

/// The generated kinds among its children.
pub static CLOUD_KINDS: [&dyn Kind; 3] =
    [&pubsub_service::topic::KIND, &pubsub_service::subscription::KIND, &redis_service::instance::KIND];
