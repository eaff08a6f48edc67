//! Asks the service whether it would accept the calls of a plan.

use std::time::Duration;

use krmgen_definition::{Input, Method};
use krmgen_kind::hooks::Verb;

use super::rehearsal::short_name;
use super::{Cloud, Failure, Inputs, Progress, new_request_id};
use crate::catalog::LoadedKind;
use crate::plan::{Action, Desired, Location, Observed};

/// The pauses before each poll of an operation that only validates: half a minute in all.
const POLLS: [u64; 7] = [0, 1, 1, 2, 4, 8, 14];

/// Returns why some of the calls were not judged. Each is held against the resource as it is now.
pub async fn validate(
    kind: &LoadedKind,
    cloud: &Cloud<'_>,
    desired: &Desired,
    observed: &Observed,
    action: &Action,
) -> Result<Vec<String>, Failure> {
    let (definition, mut gaps) = (&kind.definition, Vec::new());
    let location = observed.name.clone().map_or_else(|| desired.location.clone(), Location::of);
    let with = |body| Inputs { body, ..Inputs::at(&location) };
    match action {
        Action::Nothing => {}
        Action::Create(body) => {
            if let Some(method) = &definition.methods.create {
                gaps.extend(ask(cloud, Verb::Create, method, with(Some(body))).await?);
            }
        }
        Action::Undelete => {
            if let Some(method) = definition.methods.soft_delete.as_ref().and_then(|marker| marker.undelete.as_ref()) {
                gaps.extend(ask(cloud, Verb::Create, method, with(observed.actual.as_ref())).await?);
            }
        }
        Action::Update(update) => {
            let mut sent = Vec::new();
            while let Some(step) = update.next_call(definition, |path| !sent.iter().any(|done| done == path)) {
                let inputs = Inputs { read: observed.actual.as_ref(), mask: &step.mask, ..with(Some(&update.body)) };
                gaps.extend(ask(cloud, Verb::Update, step.method, inputs).await?);
                sent.extend(step.mask);
            }
        }
    }
    gaps.dedup();
    Ok(gaps)
}

/// None if the service accepts the call, else why it has not judged it.
async fn ask(cloud: &Cloud<'_>, verb: Verb, method: &Method, inputs: Inputs<'_>) -> Result<Option<String>, Failure> {
    let name = short_name(&method.name);
    if method.field_for(&Input::ValidateOnly).is_none() {
        return Ok(Some(format!("{name} has no validate_only")));
    }
    let request_id = new_request_id();
    let mut progress = match cloud.rehearse(verb, method, Inputs { request_id: Some(&request_id), ..inputs }).await? {
        Ok(progress) => progress,
        Err(gap) => return Ok(Some(gap)),
    };
    for pause in POLLS {
        let Progress::Pending(operation) = &progress else { break };
        tokio::time::sleep(Duration::from_secs(pause)).await;
        progress = match cloud.poll(verb, operation, inputs.location.scope()).await {
            Ok(progress) => progress,
            Err(failure) => return Ok(Some(format!("the operation of {name} cannot be followed: {failure}"))),
        };
    }
    match progress {
        // Many services keep no operation for a call that they have only validated.
        Progress::Done(_) | Progress::Expired => Ok(None),
        Progress::Pending(_) => Ok(Some(format!("the operation of {name} did not finish in time"))),
        Progress::Failed(failure) => Err(failure),
    }
}
