//! Keeps a tally of its namespace's config maps in the status of each `Census`. Only `api` comes from krmgen.

mod api;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use api::census::{Census, CensusStatus};
use futures::StreamExt;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{ListParams, Patch, PatchParams};
use kube::runtime::controller::{Action, Controller};
use kube::runtime::watcher;
use kube::{Api, Client, ResourceExt};

async fn reconcile(census: Arc<Census>, client: Arc<Client>) -> kube::Result<Action> {
    let (name, namespace) = (census.name_any(), census.namespace().unwrap_or_default());
    let maps = Api::<ConfigMap>::namespaced(Client::clone(&client), &namespace).list(&ListParams::default()).await?;
    let status = CensusStatus {
        config_maps: maps.items.len().try_into().ok(),
        largest: maps.iter().max_by_key(|map| map.data.as_ref().map(BTreeMap::len)).map(ResourceExt::name_any),
    };
    let patch = Patch::Apply(Census { status: Some(status), ..Census::new(&name) });
    let censuses = Api::<Census>::namespaced(Client::clone(&client), &namespace);
    censuses.patch_status(&name, &PatchParams::apply("census-operator").force(), &patch).await?;
    Ok(Action::requeue(Duration::from_mins(1)))
}

#[tokio::main]
async fn main() -> kube::Result<()> {
    let client = Client::try_default().await?;
    Controller::new(Api::<Census>::all(client.clone()), watcher::Config::default())
        .shutdown_on_signal()
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(5)), Arc::new(client))
        .for_each(|outcome| async move {
            match outcome {
                Ok((census, _)) => eprintln!("pass: wrote the status of {}", census.name),
                Err(error) => eprintln!("pass: failed: {error:?}"),
            }
        })
        .await;
    Ok(())
}
