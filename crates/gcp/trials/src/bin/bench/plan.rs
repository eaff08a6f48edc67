//! How long `plan` takes for a tree of many kinds, against an empty mock.

use std::time::Instant;

use serde_json::{Value, json};
use trials::{Kind, Result, manager_binary, mock};

use crate::table::Table;

const TEAMS: usize = 50;

/// A team's ten objects, each called `team` and referring to those before it.
fn specs() -> [(&'static str, Value); 10] {
    let team = json!({"name": "team"});
    let grant = json!({"role": "roles/viewer", "memberFrom": {"serviceAccountRef": team},
        "resourceRef": {"kind": "PubSubTopic", "name": "team"}});
    [
        ("ComputeNetwork", json!({"autoCreateSubnetworks": false})),
        ("ComputeSubnetwork", json!({"region": "us-east1", "ipCidrRange": "10.0.0.0/20", "networkRef": team})),
        (
            "ContainerCluster",
            json!({"location": "us-east1", "networkRef": team, "subnetworkRef": team, "initialNodeCount": 1}),
        ),
        (
            "SQLInstance",
            json!({"region": "us-east1", "databaseVersion": "POSTGRES_16", "settings": {"tier": "db-g1-small"}}),
        ),
        ("SQLDatabase", json!({"instanceRef": team})),
        ("StorageBucket", json!({"location": "US", "resourceID": "NAMESPACE"})),
        ("PubSubTopic", json!({})),
        ("PubSubSubscription", json!({"topicRef": team})),
        ("IAMServiceAccount", json!({"resourceID": "team-robot"})),
        ("IAMPolicyMember", grant),
    ]
}

pub async fn measure(table: &mut Table) -> Result {
    let kinds = specs().iter().map(|(kind, _)| Kind::named(kind)).collect::<Result<Vec<_>>>()?;
    let (cloud, tree) = (mock(&kinds).await?, tempfile::tempdir()?);
    for namespace in (0..TEAMS).map(|number| format!("project-{number}")) {
        std::fs::create_dir(tree.path().join(&namespace))?;
        for (kind, (name, spec)) in kinds.iter().zip(specs()) {
            let manifest = kind.manifest(&namespace, "team", &spec).to_string().replace("NAMESPACE", &namespace);
            std::fs::write(tree.path().join(format!("{namespace}/{name}.json")), manifest)?;
        }
    }
    let (started, objects) = (Instant::now(), TEAMS * kinds.len());
    let mut plan = tokio::process::Command::new(manager_binary()?);
    let output = plan.args(["plan", "--endpoint", &cloud.url(), "-f"]).arg(tree.path()).output().await?;
    let (took, text) = (started.elapsed(), String::from_utf8([output.stdout, output.stderr].concat())?);
    if !text.contains("0 unchanged, 0 blocked, 0 skipped") {
        return Err(format!("not every object was planned:\n{text}").into());
    }
    table.add(&format!("plan, {objects} objects of {} kinds", kinds.len()), "s", took.as_secs_f64());
    Ok(())
}
