//! Clusters, node pools and fleets beside a service that changes them too. An object's project is its namespace's name.

use krmgen_testkit::Object;
use serde_json::{Value, json};
use trials::{Kind, Stage, condition};

const CLUSTER: &str = "projects/default/locations/north/clusters/main";

async fn stage_with(names: [&str; 2]) -> (Stage, [Kind; 2]) {
    let kinds = names.map(|name| Kind::named(name).unwrap());
    (Stage::start(&kinds).await.unwrap(), kinds)
}

/// Applies a manifest, and waits until Ready has this status for it.
async fn applied(stage: &Stage, manifest: &Value, ready: &str) -> (Object, Value) {
    let object = stage.cluster.apply_value(manifest).await.unwrap();
    let is_settled = |it: &Value| {
        let (is_current, condition) =
            (it["status"]["observedGeneration"] == it["metadata"]["generation"], condition(it, "Ready"));
        is_current && condition["status"] == ready && condition["reason"] != "Updating"
    };
    let settled = object.wait_for("its outcome", is_settled).await.unwrap();
    (object, settled)
}

/// The writes since the last look, once a few more passes have read.
async fn writes(stage: &Stage) -> Vec<(String, Value)> {
    let seen = stage.cloud.calls().len();
    stage.cloud.wait_for(|calls| calls[seen..].iter().rev().take_while(|call| !call.write).count() >= 6).await.unwrap();
    let calls = stage.cloud.take_calls().into_iter().filter(|call| call.write);
    calls.map(|call| (call.short_method().to_owned(), call.request)).collect()
}

fn methods(writes: &[(String, Value)]) -> Vec<&str> {
    writes.iter().map(|(method, _)| method.as_str()).collect()
}

#[tokio::test]
async fn the_default_pool_is_removed_once_and_only_from_a_cluster_that_asks() {
    let (stage, [cluster, _]) = stage_with(["ContainerCluster", "ContainerNodePool"]).await;
    let _manager = stage.manager().unwrap().args(["--resync", "100ms"]).start().unwrap();
    let specs = [json!({"location": "north"}), json!({"location": "north", "nodeConfig": {"machineType": "small"}})];
    for (index, (spec, removes)) in [(0, false), (0, true), (1, true)].into_iter().enumerate() {
        let id = format!("main{index}");
        let (name, pool) = (format!("{CLUSTER}{index}"), format!("{CLUSTER}{index}/nodePools/default-pool"));
        let mut manifest = cluster.manifest("default", &id, &specs[spec]);
        manifest["metadata"]["annotations"] =
            json!({"cnrm.cloud.google.com/remove-default-node-pool": removes.to_string()});
        stage.cloud.hold_operations();
        stage.cluster.apply_value(&manifest).await.unwrap();
        stage.cloud.wait_for(|calls| calls.iter().any(|call| call.write)).await.unwrap();
        // The mock makes no pool, and goes on listing this one, as the service would list a later one of that name.
        let listed = json!([{"name": "default-pool", "config": {"machineType": "other"}}]);
        stage.cloud.edit(&name, |it| it["nodePools"] = listed).unwrap();
        stage.cloud.put("ContainerNodePool", &pool, json!({})).unwrap();
        stage.cloud.release_operations();
        applied(&stage, &manifest, "True").await;

        let writes = writes(&stage).await;
        assert_eq!(methods(&writes), ["CreateCluster", "DeleteNodePool"][..=usize::from(removes)]);
        assert_eq!(writes[0].1["cluster"]["nodeConfig"], specs[spec]["nodeConfig"]);
        assert_eq!(stage.cloud.resource(&pool).is_none(), removes);
    }
}

#[tokio::test]
async fn an_automatic_upgrade_of_the_control_plane_stays_and_a_higher_least_version_is_sent() {
    let (stage, [cluster, _]) = stage_with(["ContainerCluster", "ContainerNodePool"]).await;
    let _manager = stage.manager().unwrap().args(["--resync", "100ms"]).start().unwrap();
    let at_least =
        |version| cluster.manifest("default", "main", &json!({"location": "north", "minMasterVersion": version}));
    applied(&stage, &at_least("1.9"), "True").await;
    stage.cloud.edit(CLUSTER, |it| it["currentMasterVersion"] = "1.30.2-gke.900".into()).unwrap();
    for version in ["1.9", "1.30", "1.30.2-gke.900", "latest"] {
        applied(&stage, &at_least(version), "True").await;
    }
    assert_eq!(methods(&writes(&stage).await), ["CreateCluster"]);

    stage.cluster.apply_value(&at_least("1.30.2-gke.1000")).await.unwrap();
    let calls = stage.cloud.wait_for(|calls| calls.iter().any(|call| call.write)).await.unwrap();
    let update = &calls.iter().find(|call| call.write).unwrap().request["update"];
    assert_eq!(*update, json!({"desiredMasterVersion": "1.30.2-gke.1000"}));
}

#[tokio::test]
async fn a_pool_that_scales_and_upgrades_itself_is_left_to_it() {
    let (stage, [_, pool]) = stage_with(["ContainerCluster", "ContainerNodePool"]).await;
    let _manager = stage.manager().unwrap().args(["--resync", "100ms"]).start().unwrap();
    let spec = json!({
        "clusterRef": {"external": "main"}, "location": "north", "version": "1.30", "nodeCount": 2,
        "autoscaling": {"maxNodeCount": 9}, "management": {"autoRepair": true},
    });
    let mut manifest = pool.manifest("default", "web", &spec);
    applied(&stage, &manifest, "True").await;
    assert_eq!(writes(&stage).await[0].1["nodePool"]["initialNodeCount"], 2);

    let name = format!("{CLUSTER}/nodePools/web");
    let changed = |it: &mut Value| (it["version"], it["initialNodeCount"]) = ("1.31.1-gke.5".into(), 7.into());
    stage.cloud.edit(&name, changed).unwrap();
    manifest["spec"]["nodeCount"] = 3.into();
    let (_, object) = applied(&stage, &manifest, "True").await;
    assert_eq!(condition(&object, "Applied")["message"], "spec.nodeCount is ignored while spec.autoscaling is set");
    assert_eq!(writes(&stage).await, []);

    manifest["spec"]["nodeConfig"] = json!({"machineType": "large", "tags": ["web"]});
    let (_, object) = applied(&stage, &manifest, "False").await;
    let message = condition(&object, "Ready")["message"].as_str().unwrap();
    assert!(message.contains("spec.nodeConfig.machineType: cannot be changed"), "{message}");

    // With both turned off, the spec has the last word.
    manifest["spec"].as_object_mut().unwrap().retain(|field, _| field != "autoscaling" && field != "nodeConfig");
    manifest["spec"]["management"]["autoUpgrade"] = false.into();
    applied(&stage, &manifest, "True").await;
    let writes = writes(&stage).await;
    assert_eq!(methods(&writes), ["UpdateCluster", "SetNodePoolSize", "SetNodePoolManagement", "UpdateNodePool"]);
    assert_eq!((&writes[1].1["nodeCount"], &writes[3].1["nodeVersion"]), (&json!(3), &json!("1.30")));
}

#[tokio::test]
async fn a_feature_membership_is_found_under_its_projects_number_and_sends_no_other_entry() {
    let (stage, [_, entry]) = stage_with(["GKEHubFeature", "GKEHubFeatureMembership"]).await;
    let feature = "projects/default/locations/global/features/servicemesh";
    let [ours, theirs] = ["ours", "theirs"].map(|id| format!("projects/42/locations/global/memberships/{id}"));
    let [manual, automatic] =
        ["MANUAL", "AUTOMATIC"].map(|it| json!({"mesh": {"management": format!("MANAGEMENT_{it}")}}));
    stage.cloud.put("GKEHubFeature", feature, json!({"membershipSpecs": {&ours: manual, &theirs: manual}})).unwrap();
    let _manager = stage.manager().unwrap().args(["--resync", "100ms", "--deletion-policy", "delete"]).start().unwrap();
    let spec = json!({
        "featureRef": {"external": feature}, "location": "global", "mesh": manual["mesh"],
        "membershipRef": {"external": "projects/default/locations/global/memberships/ours"},
    });
    let mut manifest = entry.manifest("default", "ours", &spec);
    applied(&stage, &manifest, "True").await;
    assert_eq!(writes(&stage).await, []);

    manifest["spec"]["mesh"] = automatic["mesh"].clone();
    let (object, _) = applied(&stage, &manifest, "True").await;
    assert_eq!(writes(&stage).await[0].1["feature"]["membershipSpecs"], json!({&ours: automatic}));
    object.delete().await.unwrap();
    object.wait_until_gone().await.unwrap();
    assert_eq!(stage.cloud.resource(feature).unwrap()["membershipSpecs"], json!({&theirs: manual}));
}
