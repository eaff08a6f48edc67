//! The operator of `AppBackend`. It finds its cluster as kubectl does.

use std::sync::Arc;
use std::time::Duration;

use app_backend::api::app_backend::AppBackend;
use app_backend::{CLOUD_KINDS, backend};
use futures::StreamExt;
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ConfigMap;
use krmgen_component::{Error, Reconciler};
use kube::core::{ApiResource, DynamicObject, GroupVersionKind};
use kube::runtime::controller::{Action, Controller};
use kube::runtime::watcher::Config;
use kube::{Api, Client};

async fn reconcile(owner: Arc<AppBackend>, reconciler: Arc<Reconciler>) -> Result<Action, Error> {
    let Some(mut pass) = reconciler.pass(&*owner).await? else { return Ok(Action::await_change()) };
    match backend::component(&owner) {
        Ok(component) => {
            if let Some(host) = pass.run(&component).await.cells.get(backend::REDIS_HOST) {
                pass.set_status("redisHost", host.as_str());
            }
        }
        Err(mistakes) => pass.reject(mistakes),
    }
    pass.finish().await
}

#[tokio::main]
async fn main() -> kube::Result<()> {
    let client = Client::try_default().await?;
    let mut children = vec![ApiResource::erase::<ConfigMap>(&()), ApiResource::erase::<Deployment>(&())];
    children.extend(CLOUD_KINDS.map(|kind| {
        let names = kind.names();
        ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(names.group, names.version, names.kind), names.plural)
    }));
    let mut controller = Controller::new(Api::<AppBackend>::all(client.clone()), Config::default());
    for child in children {
        let api = Api::<DynamicObject>::all_with(client.clone(), &child);
        controller = controller.owns_with(api, child, Config::default());
    }
    let reconciler = Arc::new(Reconciler::new(client, "app-backend"));
    controller
        .shutdown_on_signal()
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(5)), reconciler)
        .for_each(|outcome| async move {
            match outcome {
                Ok((owner, _)) => eprintln!("pass: finished {}", owner.name),
                Err(error) => eprintln!("pass: failed: {error:?}"),
            }
        })
        .await;
    Ok(())
}
