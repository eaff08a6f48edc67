//! Compute Engine.

use serde_json::{Value, json};
use trials::{Kind, Stage, condition};

use crate::life::Life;
use crate::plan;

const LINK: &str = "https://www.googleapis.com/compute/v1/projects/default";
const MACHINE: &str = "projects/default/zones/north-east1-a/instances/one";

/// The methods of the writes since it was last asked, with their services.
fn writes(life: &Life) -> Vec<String> {
    let calls = life.cloud().take_calls().into_iter().filter(|call| call.write);
    calls.map(|call| call.method.trim_start_matches("google.cloud.compute.v1.").to_owned()).collect()
}

async fn blocks(life: &Life, patch: Value, words: &str) {
    life.object.patch(&patch).await.unwrap();
    let says = |object: &Value| condition(object, "Ready")["message"].as_str().is_some_and(|it| it.contains(words));
    life.object.wait_for(words, says).await.unwrap();
}

fn machine() -> Value {
    json!({
        "zone": "north-east1-a",
        "machineType": "small",
        "bootDisk": {"initializeParams": {"sourceImageRef": {"external": "public-images/linux-12"}}},
        "attachedDisk": [{"sourceDiskRef": {"external": "data"}, "deviceName": "data"}],
        "networkInterface": [{"subnetworkRef": {"external": "inner"}, "subnetworkProject": "host"}],
        "serviceAccount": {"scopes": ["storage-ro", "logging-write"]},
    })
}

#[tokio::test]
async fn the_location_picks_the_collection_and_its_operations() {
    for (location, service, polled) in
        [("global", "GlobalAddresses", "GlobalOperations"), ("north-east1", "Addresses", "RegionOperations")]
    {
        let life = Life::start("ComputeAddress", json!({"location": location, "address": "192.0.2.7"})).await;
        let sent = life.sent("Insert", "addressResource").remove(0);
        assert_eq!([&sent["name"], &sent["address"]], ["one", "192.0.2.7"]);
        assert!(life.cloud().calls().iter().any(|call| call.method.ends_with(&format!(".{polled}.Get"))));
        life.delete().await;
        assert_eq!(writes(&life), [format!("{service}.Insert"), format!("{service}.Delete")]);
    }
    let blocked = plan::against("ComputeDisk", json!({"location": "global"}), json!({"name": "none"})).await;
    assert!(blocked.to_string().contains("spec.location: must be a zone or a region"), "{blocked}");
}

#[tokio::test]
async fn a_bare_id_lies_in_the_nearest_collection() {
    let disk = async |location| plan::create("ComputeDisk", json!({"location": location, "type": "fast"})).await;
    assert_eq!(disk("north-east1-a").await["body"]["type"], "projects/default/zones/north-east1-a/diskTypes/fast");
    assert_eq!(disk("north-east1").await["body"]["type"], "projects/default/regions/north-east1/diskTypes/fast");
    let proxy = json!({"location": "global", "urlMapRef": {"external": "paths"}});
    let proxy = plan::create("ComputeTargetHTTPProxy", proxy).await;
    assert_eq!(proxy["body"]["urlMap"], "projects/default/global/urlMaps/paths");
}

#[tokio::test]
async fn a_collection_that_lacks_a_setter_gets_a_patch_or_says_so() {
    let spec = json!({"location": "north-east1", "urlMapRef": {"external": "paths"}, "quicOverride": "NONE"});
    let life = Life::start("ComputeTargetHTTPSProxy", spec).await;
    life.edit(json!({"quicOverride": "ENABLE"})).await;
    assert_eq!(writes(&life), ["RegionTargetHttpsProxies.Insert", "RegionTargetHttpsProxies.Patch"]);

    let spec = json!({"location": "north-east1", "backendServiceRef": {"external": "back"}, "proxyHeader": "NONE"});
    let life = Life::start("ComputeTargetTCPProxy", spec).await;
    blocks(&life, json!({"spec": {"proxyHeader": "PROXY_V1"}}), "revert the edit").await;
    assert_eq!(writes(&life), ["RegionTargetTcpProxies.Insert"]);
}

#[tokio::test]
async fn members_are_removed_and_added_and_those_that_stay_are_not_sent() {
    let member = |id: &str| json!({"external": format!("{LINK}/zones/north-east1-a/instances/{id}")});
    let sent =
        |id: &str| json!({"instances": [{"instance": format!("projects/default/zones/north-east1-a/instances/{id}")}]});
    let spec = json!({"zone": "north-east1-a", "instances": [member("a"), member("b")]});
    let life = Life::start("ComputeInstanceGroup", spec).await;
    assert_eq!(writes(&life), ["InstanceGroups.Insert", "InstanceGroups.AddInstances"]);
    life.edit(json!({"instances": [member("c"), member("b")]})).await;
    assert_eq!(life.sent("RemoveInstances", "instanceGroupsRemoveInstancesRequestResource"), [sent("a")]);
    assert_eq!(life.sent("AddInstances", "instanceGroupsAddInstancesRequestResource"), [sent("c")]);
    assert_eq!(writes(&life), ["InstanceGroups.RemoveInstances", "InstanceGroups.AddInstances"]);
}

#[tokio::test]
async fn an_instance_is_created_with_the_long_forms() {
    let life = Life::start("ComputeInstance", machine()).await;
    let sent = life.sent("Insert", "instanceResource").remove(0);
    let image = "projects/public-images/global/images/family/linux-12";
    let boot = json!({"boot": true, "autoDelete": true, "initializeParams": {"sourceImage": image}});
    let data = json!({"deviceName": "data", "source": "projects/default/zones/north-east1-a/disks/data"});
    assert_eq!(sent["disks"], json!([boot, data]));
    assert_eq!(sent["networkInterfaces"][0]["subnetwork"], "projects/host/regions/north-east1/subnetworks/inner");
    let scopes = ["devstorage.read_only", "logging.write"].map(|it| format!("https://www.googleapis.com/auth/{it}"));
    assert_eq!(sent["serviceAccounts"], json!([{"email": "default", "scopes": scopes}]));

    life.object.patch(&json!({"spec": {"attachedDisk": []}})).await.unwrap();
    life.cloud().wait_for(|calls| calls.iter().any(|call| call.short_method() == "DetachDisk")).await.unwrap();
    assert_eq!(life.sent("DetachDisk", "deviceName")[0], "data");
}

#[tokio::test]
async fn an_instance_is_stopped_for_an_edit_only_if_it_may_be_and_runs_again_if_it_ran() {
    let life = Life::start("ComputeInstance", machine()).await;
    blocks(&life, json!({"spec": {"machineType": "large"}}), "allow-stopping-for-update").await;
    assert_eq!(writes(&life), ["Instances.Insert"]);

    let allowed = json!({"cnrm.cloud.google.com/allow-stopping-for-update": "true"});
    life.object.patch(&json!({"metadata": {"annotations": allowed}})).await.unwrap();
    life.object.wait_for_condition("Ready", "True").await.unwrap();
    assert_eq!(writes(&life), ["Instances.Stop", "Instances.SetMachineType", "Instances.Start"]);
    assert_eq!(life.cloud().resource(MACHINE).unwrap()["status"], "RUNNING");

    life.edit(json!({"tags": ["web"]})).await;
    assert_eq!(writes(&life), ["Instances.SetTags"]);
    life.cloud().edit(MACHINE, |machine| machine["status"] = "TERMINATED".into()).unwrap();
    life.edit(json!({"machineType": "huge"})).await;
    assert_eq!(writes(&life), ["Instances.SetMachineType"]);
}

#[tokio::test]
async fn a_router_and_its_nat_each_send_only_their_own() {
    let kinds = ["ComputeRouter", "ComputeRouterNAT"].map(|kind| Kind::named(kind).unwrap());
    let stage = Stage::start(&kinds).await.unwrap();
    let _manager = stage.manager().unwrap().start().unwrap();
    let apply = async |kind: &Kind, spec: Value| {
        let object = stage.cluster.apply_value(&kind.manifest("default", "one", &spec)).await.unwrap();
        let is_current = |it: &Value| it["status"]["observedGeneration"] == it["metadata"]["generation"];
        object.wait_for("Ready", |it| is_current(it) && condition(it, "Ready")["status"] == "True").await.unwrap();
    };
    let router = |about| json!({"region": "north-east1", "networkRef": {"external": "main"}, "description": about});
    apply(&kinds[0], router("first")).await;
    let name = "projects/default/regions/north-east1/routers/one";
    stage.cloud.edit(name, |router| router["nats"] = json!([{"name": "theirs"}])).unwrap();
    let nat = json!({"region": "north-east1", "routerRef": {"name": "one"}, "sourceSubnetworkIpRangesToNat": "ALL"});
    apply(&kinds[1], nat).await;
    apply(&kinds[0], router("second")).await;

    let calls = stage.cloud.calls().into_iter().filter(|call| call.short_method() == "Patch");
    let sent: Vec<_> = calls.map(|call| call.request["routerResource"].clone()).collect();
    let nats = json!([{"name": "theirs"}, {"name": "one", "sourceSubnetworkIpRangesToNat": "ALL"}]);
    assert_eq!(sent[0], json!({"name": "one", "nats": nats}));
    assert_eq!((&sent[1]["description"], sent[1].get("nats")), (&json!("second"), None));
}

#[tokio::test]
async fn only_the_networks_own_default_route_is_deleted() {
    let kinds = ["ComputeNetwork", "ComputeRoute"].map(|kind| Kind::named(kind).unwrap());
    let stage = Stage::start(&kinds).await.unwrap();
    let route = |id: &str| format!("projects/default/global/routes/{id}");
    for (id, network, range) in [
        ("default-route-1", "one", "0.0.0.0/0"),
        ("default-route-2", "one", "10.0.0.0/8"),
        ("default-route-3", "other-one", "0.0.0.0/0"),
        ("way-out", "one", "0.0.0.0/0"),
    ] {
        let (network, gateway) =
            (format!("{LINK}/global/networks/{network}"), "global/gateways/default-internet-gateway");
        let resource = json!({"network": network, "destRange": range, "nextHopGateway": gateway});
        stage.cloud.put("ComputeRoute", &route(id), resource).unwrap();
    }
    let _manager = stage.manager().unwrap().start().unwrap();
    let network = kinds[0].manifest("default", "one", &json!({"deleteDefaultRoutesOnCreate": true}));
    stage.cluster.apply_value(&network).await.unwrap().wait_for_condition("Ready", "True").await.unwrap();
    let left = ["default-route-2", "default-route-3", "way-out"].map(route);
    assert_eq!(stage.cloud.names()[1..], left);
}

#[tokio::test]
async fn a_security_policy_keeps_its_default_rule_and_sends_no_mask() {
    let rule = |action: &str| json!({"priority": 1, "action": action, "match": {"expr": {"expression": "true"}}});
    let life = Life::start("ComputeSecurityPolicy", json!({"rule": [rule("allow")]})).await;
    let last = json!({"priority": i32::MAX, "action": "allow"});
    let add = |policy: &mut Value| policy["rules"].as_array_mut().unwrap().push(last.clone());
    life.cloud().edit("projects/default/global/securityPolicies/one", add).unwrap();
    life.edit(json!({"rule": [rule("deny(403)")]})).await;
    let sent = life.requests("Patch").remove(0);
    let rules = &sent["securityPolicyResource"]["rules"];
    assert_eq!((&rules[0]["action"], &rules[1], sent.get("updateMask")), (&json!("deny(403)"), &last, None));
}

#[tokio::test]
async fn a_flag_that_reads_leave_out_is_false() {
    let name = "projects/default/global/targetTcpProxies/one";
    let proxy = json!({"name": name, "service": format!("{LINK}/global/backendServices/back")});
    let spec = |binds: bool| json!({"backendServiceRef": {"external": "back"}, "proxyBind": binds});
    plan::settled("ComputeTargetTCPProxy", spec(false), proxy.clone()).await;
    assert_eq!(plan::against("ComputeTargetTCPProxy", spec(true), proxy).await["action"], "blocked");
}

#[tokio::test]
async fn a_share_names_a_project_of_no_other_group() {
    let key = json!({"apiVersion": "other.example.com/v1", "name": "guest"});
    let spec = json!({"zone": "north-east1-a", "shareSettings": {"projectMap": [{"keyRef": key}]}});
    let blocked = plan::against("ComputeReservation", spec, json!({"name": "none"})).await;
    assert!(blocked.to_string().contains("`apiVersion` must be resourcemanager.cnrm.cloud.google.com/"), "{blocked}");
}
