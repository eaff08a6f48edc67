//! What many grants on one project cost in calls, alone and beside somebody else who edits the policy.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use futures::{StreamExt, TryStreamExt, stream};
use krmgen_mock::{Fault, Mock};
use kube::api::PostParams;
use serde_json::{Value, json};
use trials::{Result, Stage};

use crate::api::{self, AT_ONCE, Load, Tally};
use crate::run::start_manager;
use crate::table::{Table, real};

const GRANTS: usize = 1000;
const PROJECT: &str = "projects/acme";
const RESYNC: Duration = Duration::from_secs(20);
const RESYNCS: u32 = 3;
/// With this long between a read and the write that follows it, many edits of the outsider's fall in between.
const WRITE_LATENCY: Duration = Duration::from_millis(200);
const OUTSIDER_PAUSE: Duration = Duration::from_millis(500);

fn member(side: &str, number: usize) -> String {
    format!("user:{side}-{number}@example.com")
}

async fn create(stage: &Stage, load: &Load) -> Result {
    let client = &stage.cluster.client()?;
    let creates = stream::iter(0..GRANTS).map(async |number| -> Result {
        let spec = json!({"resourceRef": {"kind": "Project", "external": PROJECT}, "member": member("ours", number),
            "role": format!("roles/role{}", number % 20)});
        let (namespace, name) = (api::namespace(number), format!("grant-{number}"));
        let manifest = load.kind.manifest(&namespace, &name, &spec).to_string();
        client.request_text(load.collection(Some(&namespace)).create(&PostParams::default(), manifest.into())?).await?;
        Ok(())
    });
    creates.buffer_unordered(AT_ONCE).try_collect().await
}

/// Adds one grant after another, and counts them.
async fn intrude(cloud: &Mock, made: &mut usize) {
    loop {
        let binding = json!({"role": format!("roles/theirs{made}"), "members": [member("theirs", *made)]});
        cloud.edit_policy("Project", PROJECT, |policy| match policy["bindings"].as_array_mut() {
            Some(bindings) => bindings.push(binding),
            None => policy["bindings"] = json!([binding]),
        });
        *made += 1;
        tokio::time::sleep(OUTSIDER_PAUSE).await;
    }
}

fn missing(cloud: &Mock, side: &str, count: usize) -> f64 {
    let policy = cloud.policy(PROJECT).unwrap_or_default();
    let bindings = policy["bindings"].as_array().into_iter().flatten();
    let members: HashSet<_> =
        bindings.filter_map(|binding| binding["members"].as_array()).flatten().filter_map(Value::as_str).collect();
    real((0..count).filter(|number| !members.contains(member(side, *number).as_str())).count())
}

/// The reads and the writes since it was last asked.
fn calls(cloud: &Mock) -> (f64, f64) {
    let calls = cloud.take_calls();
    let writes = calls.iter().filter(|call| call.write).count();
    (real(calls.len() - writes), real(writes))
}

pub async fn measure(table: &mut Table) -> Result {
    let load = Load::grants()?;
    for has_outsider in [false, true] {
        let stage = api::stage(&[&load]).await?;
        let resync = if has_outsider { "100000h".to_owned() } else { format!("{}s", RESYNC.as_secs()) };
        let _manager = start_manager(&stage, &[&load], &["--resync", &resync]).await?;
        let (mut tally, started, mut theirs) = (Tally::start(&stage, &load).await?, Instant::now(), 0);
        if has_outsider {
            stage.cloud.set_faults([Fault { delay: Some(WRITE_LATENCY), ..Fault::on("SetIamPolicy") }])?;
        }
        tokio::select! {
            ready = async { create(&stage, &load).await.and(tally.until(|it| it.ready >= GRANTS).await) } => ready?,
            () = intrude(&stage.cloud, &mut theirs), if has_outsider => {}
        }
        let name = format!("{GRANTS} grants on one project{}", if has_outsider { ", beside an outsider" } else { "" });
        let (reads, writes) = calls(&stage.cloud);
        table.add(&format!("{name}: time to Ready"), "s", started.elapsed().as_secs_f64());
        table.add(&format!("{name}: policy writes"), "calls", writes);
        table.add(&format!("{name}: policy reads"), "calls", reads);
        table.add(&format!("{name}: ours that are missing"), "grants", missing(&stage.cloud, "ours", GRANTS));
        if has_outsider {
            table.add(&format!("{name}: its grants"), "grants", real(theirs));
            table.add(
                &format!("{name}: its grants that are missing"),
                "grants",
                missing(&stage.cloud, "theirs", theirs),
            );
        } else {
            tokio::time::sleep(RESYNC * RESYNCS).await;
            let (reads, writes) = calls(&stage.cloud);
            table.add(&format!("{name}: calls for each resync"), "calls", (reads + writes) / f64::from(RESYNCS));
        }
    }
    Ok(())
}
