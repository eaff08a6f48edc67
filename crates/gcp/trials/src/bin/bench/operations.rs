//! How soon the end of an operation is noticed, and with how many polls.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use krmgen_mock::{Code, Fault};
use serde_json::Value;
use tokio::sync::mpsc;
use trials::Result;

use crate::api::{Load, is_ready};
use crate::run::Run;
use crate::table::{Table, real};

/// Their operations end at even steps over the last tenth of the length, so that one ends just after a poll.
const OBJECTS: u32 = 20;

/// Most of Google's services declare the standard Wait method, and lack it.
pub fn no_standard_wait() -> Fault {
    Fault { code: Some(Code::Unimplemented), ..Fault::on("WaitOperation") }
}

/// They run at once, since each mostly waits.
pub async fn measure(table: &mut Table, lengths: &[Duration]) -> Result {
    let (polled, waited) = tokio::try_join!(follow(lengths, vec![no_standard_wait()]), follow(lengths, Vec::new()))?;
    for (manner, outcomes) in [("polled", polled), ("with a Wait method", waited)] {
        for (length, (latest, calls)) in lengths.iter().zip(outcomes) {
            let name = format!("Operations of {length:?}, {manner}");
            table.add(&format!("{name}: from the end to Ready, at worst"), "s", latest.as_secs_f64());
            table.add(&format!("{name}: calls about the operation, at most"), "", real(calls));
        }
    }
    Ok(())
}

/// For each length, the longest time from an operation's end to Ready, and the most calls about one.
async fn follow(lengths: &[Duration], mut faults: Vec<Fault>) -> Result<Vec<(Duration, usize)>> {
    let load = Load::long_running(None)?;
    let objects = |length: Duration| {
        let step = (length / 10).max(Duration::from_millis(500)) / OBJECTS;
        (0..OBJECTS)
            .map(move |number| (format!("s{}-{number}", length.as_secs()), length.saturating_sub(step * number)))
    };
    let fault =
        |(name, time)| Fault { name: Some(format!("*/{name}")), operation_duration: Some(time), ..Fault::default() };
    faults.extend(lengths.iter().copied().flat_map(objects).map(fault));
    let run = Run::start(&[&load], faults).await?;
    let (sender, mut changes) = mpsc::unbounded_channel();
    let _watch = load.follow(&run.stage, move |line| drop(sender.send((line, Instant::now())))).await?;
    // Objects that all end together would measure the API server.
    let mut pace = tokio::time::interval(Duration::from_millis(130));
    for (length, number) in lengths.iter().rev().flat_map(|length| (0..OBJECTS).map(move |number| (length, number))) {
        pace.tick().await;
        load.after(number as usize).create(&run.stage, &format!("s{}", length.as_secs()), 1).await?;
    }
    let mut ready = HashMap::new();
    while ready.len() < lengths.len() * OBJECTS as usize {
        let (line, at) = changes.recv().await.ok_or("the watch ended")?;
        let name = serde_json::from_str::<Value>(&line)?["object"]["metadata"]["name"].as_str().map(str::to_owned);
        ready.extend(name.filter(|_| is_ready(&line)).map(|name| (name, at)));
    }
    let (calls, mut outcomes) = (run.stage.cloud.take_calls(), Vec::new());
    for length in lengths {
        let (mut latest, mut polls) = (Duration::ZERO, 0);
        for (name, time) in objects(*length) {
            let own =
                calls.iter().filter(|call| call.name.as_ref().is_some_and(|it| it.ends_with(&format!("/{name}"))));
            let began = own.clone().find(|call| call.write).ok_or("an object had no create")?.received;
            latest = latest.max(ready[&name] - (began + time));
            polls = polls.max(own.filter(|call| call.method.ends_with("Operation")).count());
        }
        outcomes.push((latest, polls));
    }
    Ok(outcomes)
}
