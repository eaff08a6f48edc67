//! Calls that take their time, calls that hang, and operations that do not end.

use std::time::{Duration, Instant};

use krmgen_mock::{Fault, RateLimit};
use tokio::sync::mpsc;
use trials::{Result, Stage};

use crate::api::{Load, Tally, is_ready};
use crate::run::{Run, start_manager};
use crate::table::Table;
use crate::usage::Usage;

const LATENCY: Duration = Duration::from_millis(500);

fn delay(time: Duration, probability: Option<f64>) -> Fault {
    Fault { delay: Some(time), probability, ..Fault::default() }
}

/// 200 ms, with a second more for one call in ten and four more for one in a hundred.
fn long_tail() -> Vec<Fault> {
    [(200, None), (1000, Some(0.1)), (4000, Some(0.01))].map(|(ms, odds)| delay(Duration::from_millis(ms), odds)).into()
}

pub async fn latency(table: &mut Table, load: &Load, size: usize) -> Result {
    let name = format!("{}, {size}", load.name());
    let prompt = Run::start(&[load], Vec::new()).await?.time(load, "object", size).await?;
    let mut run = Run::start(&[load], vec![delay(LATENCY, None)]).await?;
    let idle = Usage::of(&run.stage)?.resident;
    let slow = run.time(load, "object", size).await?;
    let own = run.time(&load.after(size), "alone", 1).await?;
    table.add(&format!("{name}: with no latency"), "s", prompt);
    table.add(&format!("{name}: with {LATENCY:?} on each call"), "s", slow);
    table.add(&format!("{name}: that, less one object's own time, over the first"), "times", (slow - own) / prompt);
    table.add(&format!("{name}: peak memory above idle, with that latency"), "MiB", Usage::of(&run.stage)?.peak - idle);
    drop(run);
    let tail = Run::start(&[load], long_tail()).await?.time(load, "object", size).await?;
    table.add(&format!("{name}: with a long tail"), "s", tail);
    Ok(())
}

/// The time that a new object takes, while many others get nowhere.
pub async fn beside_trouble(table: &mut Table, size: usize) -> Result {
    let (topics, others) = (Load::topics("grpc")?, Load::long_running(None)?);
    let (in_one, in_another) = (topics.within_one_project(), topics.after(1));
    let in_first = |fault| Fault { name: Some("projects/project-0/*".into()), ..fault };
    let (hang, quota) = (Fault { hang: true, ..Fault::default() }, RateLimit { calls: 1, per: Duration::from_secs(1) });
    for (trouble, fault, stuck, new) in [
        ("service hangs", Fault { method: Some("*Topic".into()), ..hang.clone() }, &topics, &others),
        ("project hangs", in_first(hang), &in_one, &in_another),
        ("project is throttled", in_first(Fault { rate_limit: Some(quota), ..Fault::default() }), &in_one, &in_another),
    ] {
        let run = Run::start(&[&topics, &others], vec![fault]).await?;
        stuck.create(&run.stage, "stuck", size).await?;
        let took = time_of_one(&run.stage, new).await?;
        table.add(&format!("A new object to Ready, beside {size} whose {trouble}"), "s", took);
    }
    Ok(())
}

async fn time_of_one(stage: &Stage, load: &Load) -> Result<f64> {
    let (sender, mut ready) = mpsc::unbounded_channel();
    let tell = move |line: String| {
        if line.contains(r#""name":"new-"#) && is_ready(&line) {
            sender.send(Instant::now()).ok();
        }
    };
    let (_watch, started) = (load.follow(stage, tell).await?, Instant::now());
    load.create(stage, "new", 1).await?;
    Ok((ready.recv().await.ok_or("the watch ended")? - started).as_secs_f64())
}

/// The memory of objects that all wait: first for calls, and then for operations.
pub async fn waiting(table: &mut Table, size: usize) -> Result {
    let load = Load::long_running(Some(Duration::from_hours(1)))?;
    let Run { stage, mut manager, mut tally } = Run::start(&[&load], vec![delay(LATENCY * 4, None)]).await?;
    let idle = Usage::of(&stage)?.resident;
    load.create(&stage, "object", size).await?;
    tally.until(|counts| counts.waiting >= size).await?;
    let name = format!("{size} that wait for slow calls and operations");
    table.add(&format!("{name}: peak memory above idle"), "MiB", Usage::of(&stage)?.peak - idle);

    manager.kill().await?;
    stage.cloud.set_faults([])?;
    stage.cloud.release_operations();
    let (mut tally, _manager) = (Tally::start(&stage, &load).await?, start_manager(&stage, &[&load], &[]).await?);
    tally.until(|counts| counts.ready >= size).await?;
    table.add(&format!("{name}: the same from a restart until all are Ready"), "MiB", Usage::of(&stage)?.peak - idle);
    Ok(())
}
