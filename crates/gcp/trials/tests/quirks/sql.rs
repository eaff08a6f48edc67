//! Cloud SQL, and the connection by which a network reaches it.

use krmgen_kind::call::Code;
use krmgen_mock::Fault;
use krmgen_testkit::Object;
use serde_json::{Value, json};
use trials::{Kind, Stage, condition};

use crate::life::Life;
use crate::plan;

const INSTANCE: &str = "projects/default/instances/one";

async fn says(object: &Object, reason: &str, words: &str) {
    let holds = |object: &Value| {
        let ready = condition(object, "Ready");
        ready["reason"] == reason && ready["message"].as_str().is_some_and(|text| text.contains(words))
    };
    object.wait_for(words, holds).await.unwrap();
}

async fn ready(object: &Object) -> Value {
    object.wait_for_condition("Ready", "True").await.unwrap()
}

async fn stage(kinds: &[&str]) -> Stage {
    Stage::start(&kinds.iter().map(|kind| Kind::named(kind).unwrap()).collect::<Vec<_>>()).await.unwrap()
}

async fn apply(stage: &Stage, kind: &str, name: &str, spec: Value) -> Object {
    stage.cluster.apply_value(&Kind::named(kind).unwrap().manifest("default", name, &spec)).await.unwrap()
}

#[tokio::test]
async fn a_disk_that_grew_by_itself_keeps_its_size_and_any_other_cannot_shrink() {
    let change = |grows: bool, size: i64| {
        let spec = json!({"settings": {"tier": "large", "diskSize": size, "diskAutoresize": grows}});
        let settings =
            json!({"tier": "small", "dataDiskSizeGb": "25", "storageAutoResize": grows, "settingsVersion": "7"});
        plan::against("SQLInstance", spec, json!({"name": INSTANCE, "settings": settings}))
    };
    let sent = change(true, 10).await["body"]["settings"].take();
    assert_eq!([&sent["tier"], &sent["dataDiskSizeGb"], &sent["settingsVersion"]], ["large", "25", "7"]);
    assert_eq!(change(true, 30).await["body"]["settings"]["dataDiskSizeGb"], "30");
    let blocked = change(false, 10).await;
    assert!(blocked["action"] == "blocked" && blocked.to_string().contains("the disk has 25 GB"), "{blocked}");
}

#[tokio::test]
async fn an_instance_is_settled_in_the_spelling_of_the_service() {
    let spec = json!({
        "databaseVersion": "MYSQL_8_0",
        "masterInstanceRef": {"external": "main"},
        "replicaConfiguration": {"username": "copier"},
        "replicationCluster": {"failoverDrReplicaRef": {"external": "projects/default/instances/far"}},
        "settings": {
            "tier": "small",
            "backupConfiguration": {"pointInTimeRecoveryEnabled": false},
            "databaseFlags": [{"name": "a", "value": "1"}, {"name": "b", "value": "2"}],
            "sqlServerAuditConfig": {"bucketRef": {"external": "gs://audit"}},
        },
    });
    let instance = json!({
        "name": INSTANCE, "project": "default", "databaseVersion": "MYSQL_8_0_37", "masterInstanceName": "default:main",
        "replicationCluster": {"failoverDrReplicaName": "default:far"},
        "settings": {
            "tier": "small",
            "backupConfiguration": {"enabled": false},
            "databaseFlags": [{"name": "b", "value": "2"}, {"name": "a", "value": "1"}],
            "sqlServerAuditConfig": {"bucket": "gs://audit"},
        },
    });
    plan::settled("SQLInstance", spec, instance).await;
}

#[tokio::test]
async fn a_start_an_upgrade_and_an_edition_each_go_alone_and_a_stop_goes_last() {
    let spec = json!({"databaseVersion": "POSTGRES_15", "settings": {"tier": "small", "activationPolicy": "NEVER"}});
    let life = Life::start("SQLInstance", spec).await;
    assert_eq!(life.sent("Insert", "body")[0]["settings"]["edition"], "ENTERPRISE");
    let settings = json!({"activationPolicy": "ALWAYS", "edition": "ENTERPRISE_PLUS", "tier": "large", "diskSize": 50});
    life.edit(json!({"databaseVersion": "POSTGRES_16", "settings": settings})).await;
    let alone = [
        json!({"settings": {"activationPolicy": "ALWAYS"}}),
        json!({"databaseVersion": "POSTGRES_16"}),
        json!({"settings": {"edition": "ENTERPRISE_PLUS", "tier": "large"}}),
    ];
    assert_eq!(life.sent("Patch", "body"), alone);
    let writes = life.cloud().take_calls().into_iter().filter(|call| call.write);
    let writes: Vec<_> = writes.map(|call| call.short_method().to_owned()).collect();
    assert_eq!(writes, ["Insert", "Patch", "Patch", "Patch", "Update"]);

    life.edit(json!({"settings": {"activationPolicy": "NEVER", "diskSize": 60}})).await;
    let [stop] = &life.sent("Update", "body")[..] else { panic!("{:?}", life.requests("Update")) };
    assert_eq!([&stop["settings"]["activationPolicy"], &stop["settings"]["dataDiskSizeGb"]], ["NEVER", "60"]);
    assert_eq!(life.requests("Patch").len(), 0);
}

#[tokio::test]
async fn an_update_has_the_settings_version_and_ssl_settings_that_agree() {
    let life =
        Life::start("SQLInstance", json!({"databaseVersion": "POSTGRES_16", "settings": {"tier": "small"}})).await;
    let open = json!({"requireSsl": false, "sslMode": "ALLOW_UNENCRYPTED_AND_ENCRYPTED"});
    life.cloud().edit(INSTANCE, |instance| instance["settings"]["ipConfiguration"] = open.clone()).unwrap();
    let version = life.cloud().resource(INSTANCE).unwrap()["settings"]["settingsVersion"].take();
    life.edit(json!({"settings": {"ipConfiguration": {"requireSsl": true}}})).await;
    life.edit(json!({"settings": {"ipConfiguration": {"requireSsl": null, "sslMode": "ENCRYPTED_ONLY"}}})).await;
    let bodies = life.sent("Update", "body");
    assert!(version.is_string() && bodies[0]["settings"]["settingsVersion"] == version, "{}", bodies[0]);
    let agreeing = [
        json!({"requireSsl": true, "sslMode": "TRUSTED_CLIENT_CERTIFICATE_REQUIRED"}),
        json!({"requireSsl": false, "sslMode": "ENCRYPTED_ONLY"}),
    ];
    assert_eq!(bodies.iter().map(|body| body["settings"]["ipConfiguration"].clone()).collect::<Vec<_>>(), agreeing);
}

#[tokio::test]
async fn removing_a_block_neither_stops_backups_nor_opens_the_instance() {
    let network =
        json!({"ipv4Enabled": false, "sslMode": "ENCRYPTED_ONLY", "authorizedNetworks": [{"value": "192.0.2.0/24"}]});
    let settings = json!({"tier": "small", "backupConfiguration": {"enabled": true}, "ipConfiguration": network});
    let life = Life::start("SQLInstance", json!({"settings": settings})).await;
    life.edit(json!({"settings": {"backupConfiguration": null, "ipConfiguration": null}})).await;
    let held = life.cloud().resource(INSTANCE).unwrap()["settings"].take();
    let network = &held["ipConfiguration"];
    assert!(held["backupConfiguration"]["enabled"] == true && network["ipv4Enabled"] == false, "{held}");
    assert!(network["sslMode"] == "ENCRYPTED_ONLY" && network["authorizedNetworks"].is_null(), "{held}");
}

#[tokio::test]
async fn only_a_mysql_primary_with_no_root_password_gets_a_random_one() {
    let stage = stage(&["SQLInstance"]).await;
    let _manager = stage.manager().unwrap().start().unwrap();
    let mut sent = Vec::new();
    for (name, mut spec) in [
        ("first", json!({"databaseVersion": "MYSQL_8_0"})),
        ("second", json!({})),
        ("given", json!({"databaseVersion": "MYSQL_8_0", "rootPassword": {"value": "open-sesame"}})),
        ("replica", json!({"databaseVersion": "MYSQL_8_0", "masterInstanceRef": {"external": "first"}})),
        ("postgres", json!({"databaseVersion": "POSTGRES_16"})),
    ] {
        spec["settings"] = json!({"tier": "small"});
        let object = ready(&apply(&stage, "SQLInstance", name, spec).await).await;
        let held = stage.cloud.resource(&format!("projects/default/instances/{name}")).unwrap();
        let password = held["rootPassword"].as_str().map(str::to_owned);
        assert!(password.iter().all(|password| !object["status"].to_string().contains(password)));
        sent.push(password);
    }
    assert!(sent[..2].iter().all(|it| it.as_ref().is_some_and(|it| it.len() == 40)) && sent[0] != sent[1], "{sent:?}");
    assert_eq!(sent[2..], [Some("open-sesame".to_owned()), None, None]);
}

#[tokio::test]
async fn a_clone_is_never_an_empty_instance() {
    let stage = stage(&["SQLInstance"]).await;
    let _manager = stage.manager().unwrap().start().unwrap();
    let spec = json!({"cloneSource": {"pointInTime": "2030-01-01T00:00:00Z"}, "settings": {"tier": "small"}});
    let clone = apply(&stage, "SQLInstance", "one", spec).await;
    says(&clone, "UpdateFailed", "spec.cloneSource.sqlInstanceRef is required").await;
    let source = json!({"cloneSource": {"sqlInstanceRef": {"external": "projects/other/instances/main"}}});
    clone.patch(&json!({"spec": source})).await.unwrap();
    // The mock cannot clone, so this is as far as it goes.
    says(&clone, "UpdateFailed", "UNIMPLEMENTED").await;
    let sent = stage.cloud.calls().into_iter().find(|call| call.short_method() == "Clone").unwrap().request;
    let context = json!({
        "destinationInstanceName": "one", "destinationProject": "default", "pointInTime": "2030-01-01T00:00:00Z",
    });
    assert_eq!(sent, json!({"project": "other", "instance": "main", "body": {"cloneContext": context}}));
    assert_eq!(stage.cloud.names().len(), 0);
}

#[tokio::test]
async fn status_has_each_address_by_its_use() {
    let life = Life::start("SQLInstance", json!({"settings": {"tier": "small"}})).await;
    let addresses = [("OUTGOING", "192.0.2.1"), ("PRIVATE", "10.0.0.3"), ("PRIMARY", "192.0.2.2")];
    let addresses = addresses.map(|(kind, address)| json!({"type": kind, "ipAddress": address}));
    life.cloud().edit(INSTANCE, |instance| instance["ipAddresses"] = json!(addresses)).unwrap();
    life.edit(json!({"settings": {"tier": "large"}})).await;
    let status = ready(&life.object).await["status"].take();
    let shown = ["firstIpAddress", "privateIpAddress", "publicIpAddress"].map(|name| &status[name]);
    assert_eq!(shown, ["192.0.2.1", "10.0.0.3", "192.0.2.2"]);
}

#[tokio::test]
async fn a_database_waits_for_its_instance_and_its_spec_can_keep_it() {
    let stage = stage(&["SQLDatabase"]).await;
    let busy = Fault { code: Some(Code::Aborted), reason: Some("operationInProgress".into()), ..Fault::on("Insert") };
    stage.cloud.set_faults([busy]).unwrap();
    let _manager = stage.manager().unwrap().start().unwrap();
    let database = apply(&stage, "SQLDatabase", "shop", json!({"instanceRef": {"external": "one"}})).await;
    says(&database, "Updating", "Waiting to create").await;
    stage.cloud.set_faults([]).unwrap();
    ready(&database).await;

    database.patch(&json!({"spec": {"deletionPolicy": "abandon"}})).await.unwrap();
    database.delete().await.unwrap();
    says(&database, "DeleteFailed", "must be `ABANDON` or `DELETE`").await;
    database.patch(&json!({"spec": {"deletionPolicy": "ABANDON"}})).await.unwrap();
    database.wait_until_gone().await.unwrap();
    assert_eq!(stage.cloud.names(), [format!("{INSTANCE}/databases/shop")]);
}

#[tokio::test]
async fn users_of_one_name_are_told_apart_by_their_hosts() {
    let stage = stage(&["SQLUser"]).await;
    let _manager = stage.manager().unwrap().start().unwrap();
    let user = |host| json!({"instanceRef": {"external": "one"}, "resourceID": "app", "host": host});
    let (anywhere, inside) =
        (apply(&stage, "SQLUser", "anywhere", user("%")).await, apply(&stage, "SQLUser", "inside", user("10.%")).await);
    tokio::join!(ready(&anywhere), ready(&inside));
    inside.patch(&json!({"spec": {"host": "%"}})).await.unwrap();
    says(&inside, "UpdateFailed", "a resource cannot move").await;
    inside.delete().await.unwrap();
    inside.wait_until_gone().await.unwrap();
    assert_eq!(stage.cloud.names(), [format!("{INSTANCE}/hosts/%/users/app")]);
}

#[tokio::test]
async fn a_new_password_is_sent_and_shows_in_no_status_event_or_log() {
    let stage = stage(&["SQLUser"]).await;
    let manager = stage.manager().unwrap().start().unwrap();
    let secret = |password| {
        let metadata = json!({"name": "login", "namespace": "default"});
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"password": password}})
    };
    stage.cluster.apply_value(&secret("sesame-one")).await.unwrap();
    let password = json!({"valueFrom": {"secretKeyRef": {"name": "login", "key": "password"}}});
    let user = apply(&stage, "SQLUser", "app", json!({"instanceRef": {"external": "one"}, "password": password})).await;
    ready(&user).await;
    let echo = Some("sesame-two is too weak".into());
    stage
        .cloud
        .set_faults([Fault { code: Some(Code::InvalidArgument), message: echo, ..Fault::on("Update") }])
        .unwrap();
    stage.cluster.apply_value(&secret("sesame-two")).await.unwrap();
    says(&user, "UpdateFailed", "is too weak").await;
    let (object, events) = (user.get().await.unwrap().unwrap(), user.wait_for_event("UpdateFailed").await.unwrap());
    for text in [object.to_string(), events.concat(), manager.log()] {
        assert!(!text.contains("sesame"), "{text}");
    }
    stage.cloud.set_faults([]).unwrap();
    ready(&user).await;
    assert_eq!(stage.cloud.resource(&format!("{INSTANCE}/users/app")).unwrap()["password"], "sesame-two");
}

#[tokio::test]
async fn an_iam_user_is_found_under_its_short_name_and_no_other_is_taken_for_it() {
    let stage = stage(&["SQLUser"]).await;
    let short = |id: &str| format!("{INSTANCE}/users/{id}");
    for (id, user) in [
        ("ann", json!({"type": "CLOUD_IAM_USER", "iamEmail": "ann@example.com"})),
        ("bob", json!({"type": "CLOUD_IAM_USER", "iamEmail": "bob@example.org"})),
        ("eve", json!({})),
    ] {
        stage.cloud.put("SQLUser", &short(id), user).unwrap();
    }
    let _manager = stage.manager().unwrap().args(["--deletion-policy", "delete"]).start().unwrap();
    for id in ["ann", "bob", "eve"] {
        let address = format!("{id}@example.com");
        let spec = json!({"instanceRef": {"external": "one"}, "resourceID": address, "type": "CLOUD_IAM_USER"});
        let user = apply(&stage, "SQLUser", id, spec).await;
        assert_eq!(condition(&ready(&user).await, "Adopted").is_object(), id == "ann");
        user.delete().await.unwrap();
        user.wait_until_gone().await.unwrap();
    }
    assert_eq!(stage.cloud.names(), [short("bob"), short("eve")]);
}

#[tokio::test]
async fn the_key_of_a_certificate_is_in_a_secret_unless_status_is_asked_for() {
    let stage = stage(&["SQLInstance", "SQLSSLCert"]).await;
    stage.cloud.put("SQLInstance", INSTANCE, json!({"serverCaCert": {"cert": "the authority"}})).unwrap();
    let _manager = stage.manager().unwrap().start().unwrap();
    let spec = |name| json!({"instanceRef": {"external": "one"}, "commonName": name});
    let key_of = |status: &Value| format!("issued for {}", status["externalRef"].as_str().unwrap());
    let status = ready(&apply(&stage, "SQLSSLCert", "app", spec("app")).await).await["status"].take();
    assert!(status["serverCaCert"] == "the authority" && !status.to_string().contains("issued for"), "{status}");
    let key = r#"-o=go-template={{index .data "client-key.pem" | base64decode}}"#;
    assert_eq!(stage.kubectl(&["get", "secret", "app", key]).await.unwrap(), key_of(&status));

    let mut manifest = Kind::named("SQLSSLCert").unwrap().manifest("default", "old", &spec("old"));
    manifest["metadata"]["annotations"] = json!({"cnrm.cloud.google.com/create-key-secret": "false"});
    let old = stage.cluster.apply_value(&manifest).await.unwrap();
    let status = ready(&old).await["status"].take();
    assert_eq!(status["privateKey"], key_of(&status));
    // It is now as Config Connector would have left it.
    old.patch(&json!({"metadata": {"annotations": {"cnrm.cloud.google.com/create-key-secret": null}}})).await.unwrap();
    let metadata = json!({"name": "old", "namespace": "default"});
    let secret = stage.cluster.object(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})).await;
    secret.unwrap().wait_for("the key", |secret| secret["data"].is_object()).await.unwrap();
    assert_eq!(stage.kubectl(&["get", "secret", "old", key]).await.unwrap(), key_of(&status));
}

#[tokio::test]
async fn a_connection_goes_by_the_project_number_and_stays_while_a_producer_uses_it() {
    let stage = stage(&["Project", "ServiceNetworkingConnection"]).await;
    stage.cloud.put("Project", "projects/default", json!({"name": "projects/42"})).unwrap();
    let message = Some("Producer services are still using this connection.".into());
    let in_use = Fault { operation_code: Some(Code::FailedPrecondition), message, ..Fault::on("DeleteConnection") };
    stage.cloud.set_faults([in_use]).unwrap();
    let _manager = stage.manager().unwrap().start().unwrap();
    let spec = json!({
        "networkRef": {"external": "main"}, "reservedPeeringRanges": [{"external": "range"}], "service": "sql.example.com",
    });
    let connection = apply(&stage, "ServiceNetworkingConnection", "one", spec).await;
    ready(&connection).await;
    connection.delete().await.unwrap();
    says(&connection, "Deleting", "still using this connection").await;
    assert!(stage.cloud.resource("projects/42/global/networks/main/services/sql.example.com").is_some());
    stage.cloud.set_faults([]).unwrap();
    connection.wait_until_gone().await.unwrap();
    assert_eq!(stage.cloud.names(), ["projects/default"]);
}
