//! A kind whose objects have no namespace.

use krmgen_mock::{Mock, Options};
use krmgen_testkit::Manager;
use serde_json::json;
use shapes_manager::KINDS;

use crate::scene::{Calls, MANAGER, Stage, Waits, farm_api, manifest};

#[tokio::test]
async fn a_cluster_scoped_kind_is_created_edited_and_deleted() {
    // With no `--namespace` this manager would take the other scenes' objects, so it has a cluster to itself.
    let Stage { cluster, account } = Box::pin(Stage::start()).await;
    let cloud = Mock::start(vec![farm_api(KINDS[0].descriptors())], Options::default()).await.unwrap();
    let _manager = Manager::command(MANAGER, &cluster, &cloud.url()).account(&account).start().unwrap();

    let breed = cluster.apply_value(&manifest("Breed", "jersey", json!({"origin": "France"}))).await.unwrap();
    let created = breed.ready().await;
    assert_eq!(created["metadata"].get("namespace"), None);
    assert_eq!(created["metadata"]["finalizers"], json!(["example.com/finalizer"]));
    assert_eq!(created["status"]["externalRef"], "breeds/jersey");
    cloud.saw(&["GetBreed NOT_FOUND", "CreateBreed", "GetBreed"]).await;

    breed.change(json!({"origin": "Jersey"})).await;
    let calls = cloud.saw(&["GetBreed", "UpdateBreed origin", "GetBreed"]).await;
    assert_eq!(calls[1].request["breed"]["origin"], "Jersey");

    breed.remove().await;
    cloud.saw(&["GetBreed", "DeleteBreed"]).await;
    assert!(cloud.names().is_empty());
    assert_eq!(breed.events_until("Deleted").await[0], "Updating: Update in progress: creating breeds/jersey");
}
