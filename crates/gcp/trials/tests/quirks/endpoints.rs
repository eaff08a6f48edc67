//! Which host gets a call, and which project pays for it.

use krmgen_mock::Call;
use serde_json::{Value, json};
use trials::Kind;

use crate::plan;

async fn read(kind: &str, spec: &Value) -> Call {
    let cloud = trials::mock(&[Kind::named(kind).unwrap()]).await.unwrap();
    let change = plan::with_arguments(kind, spec, &["--endpoint", &cloud.url(), "--transport", "rest"]).await;
    cloud.calls().pop().unwrap_or_else(|| panic!("{kind} made no call: {change}"))
}

#[tokio::test]
async fn a_call_goes_to_the_host_of_its_location() {
    let attached = json!({
        "distribution": "eks", "platformVersion": "1", "oidcConfig": {},
        "fleet": {"projectRef": {"external": "projects/1"}},
    });
    let by_id = json!({"resourceID": "1"});
    for (kind, spec, location, host) in [
        ("GKEMulticloudAttachedCluster", &attached, "us-west1", "us-west1-gkemulticloud"),
        ("CCInsightsView", &by_id, "europe-west2", "europe-west2-contactcenterinsights"),
        ("CCInsightsView", &by_id, "us-central1", "contactcenterinsights"),
        ("ContentWarehouseSynonymSet", &by_id, "eu", "eu-contentwarehouse"),
        ("ContentWarehouseSynonymSet", &by_id, "us", "contentwarehouse"),
        ("AutoMLDataset", &by_id, "eu", "eu-automl"),
        ("AutoMLDataset", &by_id, "us-central1", "automl"),
    ] {
        let mut spec = spec.clone();
        spec["location"] = location.into();
        assert_eq!(read(kind, &spec).await.host, Some(format!("{host}.googleapis.com")), "{kind}");
    }
}

#[tokio::test]
async fn some_services_charge_the_project_of_the_resource() {
    for (kind, spec, charged) in [
        ("AssetFeed", json!({"feedOutputConfig": {}}), Some("default")),
        ("DataCatalogEntryGroup", json!({"location": "north"}), Some("default")),
        ("DiscoveryEngineUserStore", json!({"location": "global"}), Some("default")),
        ("APIQuotaAdjusterSettings", json!({"enablement": "ENABLED"}), Some("default")),
        ("RedisCluster", json!({"location": "north"}), None),
    ] {
        assert_eq!(read(kind, &spec).await.quota_project.as_deref(), charged, "{kind}");
    }
}
