//! The plan of a pull request, on the catalog's kinds.

use std::path::Path;

use serde_json::{Value, json};
use trials::{Kind, manager_binary, mock};

async fn plan(cloud: &str, arguments: &[&str]) -> String {
    let mut command = tokio::process::Command::new(manager_binary().unwrap());
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pull_request"));
    let output = command.args(["plan", "-n", "shop", "--endpoint", cloud]).args(arguments).output().await.unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[tokio::test]
async fn a_renamed_bucket_a_new_owner_and_an_immutable_edit_all_show() {
    let kinds =
        ["StorageBucket", "PubSubSubscription", "Project", "IAMPolicyMember"].map(|name| Kind::named(name).unwrap());
    let cloud = mock(&kinds).await.unwrap();
    cloud.put("Project", "projects/shop", json!({})).unwrap();
    cloud.put("StorageBucket", "projects/shop/buckets/shop-invoices", json!({"location": "EU"})).unwrap();
    let subscription = json!({"topic": "projects/shop/topics/orders", "filter": "attributes.shop = \"eu\""});
    cloud.put("PubSubSubscription", "projects/shop/subscriptions/billing", subscription).unwrap();

    let markdown = plan(&cloud.url(), &["-f", "head", "--base", "base", "-o", "markdown"]).await;
    let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pull_request/plan.golden.md");
    if std::env::var_os("WRITE_GOLDEN_OUTPUT").is_some() {
        std::fs::write(&golden, &markdown).unwrap();
    }
    assert_eq!(markdown, std::fs::read_to_string(golden).unwrap());
    assert!(cloud.calls().iter().all(|call| !call.write));
}

#[tokio::test]
async fn a_landing_zone_is_planned_in_order_with_what_only_its_creates_can_tell_marked() {
    let kinds = ["Folder", "Project", "IAMServiceAccount", "IAMPolicyMember"].map(|name| Kind::named(name).unwrap());
    let cloud = mock(&kinds).await.unwrap();
    let report: Value =
        serde_json::from_str(&plan(&cloud.url(), &["-f", "landing-zone.yaml", "-o", "json"]).await).unwrap();
    let changes = report["changes"].as_array().unwrap();
    let outline: Vec<_> =
        changes.iter().map(|it| [&it["kind"], &it["action"]].map(|it| it.as_str().unwrap()).join(" ")).collect();
    assert_eq!(
        outline,
        ["Folder create", "Project create", "IAMServiceAccount create", "IAMPolicyMember update"],
        "{report}"
    );
    assert_eq!(
        [&changes[1]["body"]["parent"], &changes[1]["knownAfter"][0]],
        ["folders/(known after apply)", "Folder shop/team"]
    );
    let grant = json!({"gains": true, "member": "serviceAccount:(known after apply)", "role": "roles/viewer", "on": "projects/team-prod"});
    assert_eq!(changes[3]["access"], json!([grant]));
}

#[tokio::test]
async fn a_member_with_no_type_is_blocked_as_the_service_would_refuse_it() {
    let cloud = mock(&["Project", "IAMPartialPolicy"].map(|name| Kind::named(name).unwrap())).await.unwrap();
    cloud.put("Project", "projects/shop", json!({})).unwrap();
    let printed = plan(&cloud.url(), &["-f", "placeholder.yaml"]).await;
    assert!(printed.contains("refuses the member `admins-group`") && printed.contains("1 blocked"), "{printed}");
}
