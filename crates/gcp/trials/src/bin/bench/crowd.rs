//! What a crowd of settled topics costs: a restart, a drift pass, and the wait of a newcomer.

use std::collections::HashSet;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use krmgen_mock::{Call, Code, Fault};
use kube::api::ListParams;
use trials::{Result, Stage};

use crate::api::{Load, NAMESPACES, Tally, namespace};
use crate::run::{Run, start_manager};
use crate::table::{Table, real};
use crate::usage::Usage;
use crate::{creates, floor};

const PLANTED: usize = 10;
const NEWCOMERS: usize = 200;
const BETWEEN_NEWCOMERS: Duration = Duration::from_millis(50);

pub async fn measure(table: &mut Table, transport: &'static str, size: usize) -> Result {
    let loads = [&Load::topics(transport)?, &Load::long_running(None)?];
    let (Run { manager, tally, stage }, idle) = &mut creates::measure(table, &loads, size).await?;
    manager.kill().await?;
    drift_pass(table, stage, loads, tally, *idle).await?;
    // What follows has nothing to do with the transport.
    if transport == "rest" {
        return Ok(());
    }
    restart(table, stage, loads).await?;

    let mut manager = start_manager(stage, &loads, &[]).await?;
    let refusal = Fault { name: Some("*/failing-*".into()), code: Some(Code::Unavailable), ..Fault::on("GetTopic") };
    stage.cloud.set_faults([refusal])?;
    loads[0].create(stage, "failing", size / 10).await?;
    tally.until(|counts| counts.failed >= size / 10).await?;
    newcomers(table, stage, loads[0], "steady", "beside a tenth as many failing ones").await?;

    manager.kill().await?;
    let _manager = start_manager(stage, &loads, &[]).await?;
    newcomers(table, stage, loads[0], "restarted", "after a restart").await?;

    stage.cloud.hold_operations();
    let mut operations = Tally::start(stage, loads[1]).await?;
    loads[1].create(stage, "pending", size / 10).await?;
    operations.until(|counts| counts.waiting >= size / 10).await?;
    newcomers(table, stage, loads[0], "patient", "beside as many pending operations too").await
}

/// From the start of the process until the first call for an object that came while no manager ran.
///
/// The API server's cache is several times quicker than etcd. It serves a list that must be current only if it knows
/// that it is, and with an old etcd it knows that only while the cluster's last write was to an object of that kind.
async fn restart(table: &mut Table, stage: &Stage, loads: [&Load; 2]) -> Result {
    for (prefix, source) in [("cached", "the API server's cache"), ("stored", "etcd")] {
        loads[0].create(stage, prefix, 1).await?;
        if source == "etcd" {
            stage.add_namespace("a-later-write").await?;
        }
        stage.cloud.take_calls();
        let (started, mut manager) = (Instant::now(), start_manager(stage, &loads, &[]).await?);
        let is_its = |call: &Call| call.name.as_ref().is_some_and(|name| name.contains(prefix));
        let calls = stage.cloud.wait_for(|calls| calls.iter().any(is_its)).await?;
        let took = (calls.into_iter().find(is_its).ok_or("no call came")?.received - started).as_secs_f64();
        manager.stop().await?;
        let params = if source == "etcd" { ListParams::default() } else { ListParams::default().match_any() };
        let floor = floor::list(stage, loads[0], params.clone())
            .await?
            .min(floor::list(stage, loads[0], params.limit(500)).await?);
        let name = format!("A restart that lists from {source}");
        table.add(&format!("{name}: a bare client's fastest list"), "s", floor);
        table.add(&format!("{name}: until a new object's first call"), "s", took);
        table.add(&format!("{name}: that over the list"), "times", took / floor);
    }
    Ok(())
}

/// From a restart until each parent has been listed once and all that was planted is repaired.
async fn drift_pass(table: &mut Table, stage: &Stage, loads: [&Load; 2], tally: &mut Tally, idle: f64) -> Result {
    let topic = |number| format!("projects/{}/topics/object-{number}", namespace(number));
    for number in 0..PLANTED {
        stage.cloud.edit(&topic(number), |topic| topic["messageRetentionDuration"] = "7200s".into())?;
        stage.cloud.remove(&topic(PLANTED + number))?;
    }
    stage.cloud.take_calls();
    let before = tally.counts();
    let (sender, changes) = mpsc::channel();
    let _watch = loads[0].follow(stage, move |line| sender.send(line).unwrap_or_default()).await?;
    let _manager = start_manager(stage, &loads, &["--resync", "30s"]).await?;
    let is_over = |calls: &[Call]| {
        let listed: HashSet<_> =
            calls.iter().filter(|call| call.short_method() == "ListTopics").map(|call| &call.name).collect();
        listed.len() >= NAMESPACES && calls.iter().filter(|call| call.write).count() >= 2 * PLANTED
    };
    stage.cloud.wait_for(is_over).await?;
    tally.until(|counts| counts.ready >= before.ready + 2 * PLANTED).await?;
    let (calls, usage) = (stage.cloud.take_calls(), Usage::of(stage)?);
    let name = format!("A drift pass over {}", loads[0].transport);
    let count = |method: &str| real(calls.iter().filter(|call| call.short_method() == method).count());
    table.add(&format!("{name}: cloud calls, with the repairs"), "", real(calls.len()));
    table.add(&format!("{name}: planted edits repaired"), "", count("UpdateTopic"));
    table.add(&format!("{name}: planted deletions repaired"), "", count("CreateTopic"));
    let is_planted = |line: &String| (0..2 * PLANTED).any(|number| line.contains(&format!("\"object-{number}\"")));
    let others = changes.try_iter().filter(|line| line.starts_with(r#"{"type":"MODIFIED""#) && !is_planted(line));
    table.add(&format!("{name}: writes to other objects than those"), "", real(others.count()));
    table.add(&format!("{name}, with its restart: CPU"), "s", usage.cpu_seconds);
    table.add(&format!("{name}, with its restart: peak memory above idle"), "MiB", usage.peak - idle);
    Ok(())
}

/// The time from sending each object to the API server until the mock gets its first call.
async fn newcomers(table: &mut Table, stage: &Stage, load: &Load, prefix: &str, circumstance: &str) -> Result {
    let (client, mut sent) = (stage.cluster.client()?, Vec::new());
    stage.cloud.take_calls();
    let mut pace = tokio::time::interval(BETWEEN_NEWCOMERS);
    for number in 0..NEWCOMERS {
        pace.tick().await;
        sent.push((format!("projects/{}/topics/{prefix}-{number}", namespace(number)), Instant::now()));
        load.create_one(&client, prefix, number).await?;
    }
    let is_theirs = |call: &&Call| call.write && call.name.as_ref().is_some_and(|name| name.contains(prefix));
    let calls = stage.cloud.wait_for(|calls| calls.iter().filter(is_theirs).count() >= NEWCOMERS).await?;
    let wait = |(name, sent): &(String, Instant)| {
        Some(calls.iter().find(|call| call.name.as_ref() == Some(name))?.received - *sent)
    };
    let mut waits = sent.iter().map(wait).collect::<Option<Vec<_>>>().ok_or("a newcomer had no call")?;
    waits.sort();
    let p99 = waits[NEWCOMERS * 99 / 100 - 1];
    table.add(&format!("A new object's first call at p99, {circumstance}"), "ms", p99.as_secs_f64() * 1000.0);
    Ok(())
}
