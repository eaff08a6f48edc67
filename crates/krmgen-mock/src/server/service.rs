//! The course of one call: admit it, draw its faults, carry it out, record it, answer.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use prost_reflect::DynamicMessage;
use tokio::sync::Notify;
use tonic::Status;
use tonic_types::{ErrorDetails, StatusExt};

use super::reflection::Reflection;
use crate::catalog::Catalog;
use crate::cloud::Cloud;
use crate::faults::{Injected, Schedule};
use crate::log::Log;
use crate::request::Request;
use crate::{Api, Call, Error, Fault, Faults, Gate, Moment, Options, fields, routing};

pub struct Service {
    pub catalog: Catalog,
    pub log: Log,
    pub(super) reflection: Reflection,
    cloud: Mutex<Cloud>,
    schedule: Mutex<Schedule>,
    gate: Mutex<Option<Arc<dyn Gate>>>,
    token_file: Option<PathBuf>,
}

enum Work {
    Resource(Box<Request>),
    /// By the operation's name.
    Poll(String),
}

/// Declared here, since an API with no long-running method has no descriptor for it.
#[derive(Message)]
struct GetOperationRequest {
    #[prost(string, tag = "1")]
    name: String,
}

impl Service {
    pub fn new(apis: Vec<Api>, options: Options) -> Result<Self, Error> {
        if let Some(path) = &options.require_token {
            std::fs::read_to_string(path).map_err(|cause| Error::Token { path: path.clone(), cause })?;
        }
        let catalog = Catalog::new(apis)?;
        Ok(Self {
            schedule: Mutex::new(Schedule::new(options.faults, &catalog)?),
            catalog,
            log: Log::open(options.call_log.as_deref())?,
            reflection: Reflection::default(),
            cloud: Mutex::new(Cloud::new(options.switches)),
            gate: Mutex::default(),
            token_file: options.require_token,
        })
    }

    /// The cloud as it is by now.
    pub fn cloud(&self) -> MutexGuard<'_, Cloud> {
        let mut cloud = self.cloud.lock().unwrap_or_else(PoisonError::into_inner);
        cloud.finish_due_operations();
        cloud
    }

    fn schedule(&self) -> MutexGuard<'_, Schedule> {
        self.schedule.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn gate(&self) -> MutexGuard<'_, Option<Arc<dyn Gate>>> {
        self.gate.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_faults(&self, faults: Faults) -> Result<(), Error> {
        *self.schedule() = Schedule::new(faults, &self.catalog)?;
        Ok(())
    }

    pub(super) async fn answer(
        self: Arc<Self>,
        mut call: Call,
        message: Bytes,
        hang_up: Arc<Notify>,
    ) -> Result<Vec<u8>, Status> {
        let work = match self.admit(&mut call, message) {
            Ok(work) => work,
            Err(refusal) => return self.record(call, Err(refusal)),
        };
        let gate = self.gate().clone().map(|gate| (gate, call.clone()));
        if let Some((gate, call)) = &gate {
            gate.pass(call, Moment::Before).await;
        }
        let faults = self.schedule().strike(&call.method, call.name.as_deref().unwrap_or_default());
        call.faulted = faults.iter().next().is_some();
        let delay = |after_commit: bool| {
            let delays = faults.iter().filter(|fault| fault.after_commit == after_commit);
            delays.filter_map(|fault| fault.delay).reduce(Duration::saturating_add)
        };
        let (before, after) = (delay(false), delay(true));
        let failure = faults.iter().find(|fault| fault.fails_call()).cloned().unwrap_or_default();

        // In a task of its own: a service carries on when its client gives up.
        let outcome = tokio::spawn(async move {
            pause(before).await;
            self.carry_out(call, work, &faults)
        });
        let outcome = outcome.await.map_err(|error| Status::internal(error.to_string()))?;
        pause(after).await;
        if let Some((gate, call)) = &gate {
            gate.pass(call, Moment::After).await;
        }
        if failure.drop_connection {
            hang_up.notify_one();
        }
        if failure.drop_connection || failure.hang {
            std::future::pending::<()>().await;
        }
        outcome
    }

    /// Notes in `call` all that can be learnt of it, even if it is then refused.
    fn admit(&self, call: &mut Call, bytes: Bytes) -> Result<Work, Status> {
        let descriptor = self.catalog.descriptor(&call.method);
        let decoded = descriptor.as_ref().map(|method| DynamicMessage::decode(method.input(), bytes.clone()));
        let message = decoded.transpose().map_err(|error| undecodable(&error))?;
        call.request = message.as_ref().map(fields::json).unwrap_or_default();
        let work = self.interpret(call, message.as_ref(), bytes);
        self.authenticate(call)?;
        let work = work?;
        if let Some((method, message)) = descriptor.zip(message) {
            routing::check(&method, &message, call.routing.as_deref())?;
        }
        Ok(work)
    }

    fn interpret(&self, call: &mut Call, message: Option<&DynamicMessage>, bytes: Bytes) -> Result<Work, Status> {
        if self.catalog.is_poll(&call.method) {
            let GetOperationRequest { name } = Message::decode(bytes).map_err(|error| undecodable(&error))?;
            call.request = serde_json::json!({ "name": name });
            call.name = self.cloud().operations.resource_of(&name);
            return Ok(Work::Poll(name));
        }
        let message = message.ok_or_else(|| Status::unimplemented(format!("there is no method {}", call.method)))?;
        let handlers = self.catalog.handlers(&call.method);
        call.write = handlers.iter().any(|handler| handler.verb.writes());
        let request = self.cloud().interpret(handlers, message)?;
        call.name = Some(request.subject());
        Ok(Work::Resource(Box::new(request)))
    }

    fn authenticate(&self, call: &Call) -> Result<(), Status> {
        let Some(path) = &self.token_file else { return Ok(()) };
        let token = std::fs::read_to_string(path)
            .map_err(|cause| Status::internal(Error::Token { path: path.clone(), cause }.to_string()))?;
        let token = token.trim_start_matches('\u{feff}').trim();
        match call.authorization.as_deref().and_then(|header| header.split_once(' ')) {
            Some((scheme, sent)) if scheme.eq_ignore_ascii_case("bearer") && sent == token => Ok(()),
            Some(_) => Err(Status::unauthenticated("the bearer token is wrong")),
            None => Err(Status::unauthenticated("the call has no bearer token")),
        }
    }

    fn carry_out(&self, mut call: Call, mut work: Work, faults: &Injected) -> Result<Vec<u8>, Status> {
        // Held until the call is recorded, so that the log has the order in which calls took effect.
        let mut cloud = self.cloud();
        let mut perform = || match &mut work {
            Work::Resource(request) => cloud.perform(request, faults),
            Work::Poll(operation) => cloud.poll(operation),
        };
        let outcome = match faults.iter().find(|fault| fault.fails_call()) {
            Some(fault) => {
                if fault.after_commit {
                    drop(perform());
                }
                Err(injected_error(fault))
            }
            None => perform(),
        };
        if let Work::Resource(request) = work {
            call.name = Some(request.subject());
        }
        self.record(call, outcome)
    }

    fn record(&self, mut call: Call, outcome: Result<Vec<u8>, Status>) -> Result<Vec<u8>, Status> {
        if let Err(status) = &outcome {
            call.code = i32::from(status.code()).into();
            call.message = Some(status.message().to_owned());
        }
        self.log.record(call).map_err(|error| Status::internal(format!("cannot write the call log: {error}")))?;
        outcome
    }
}

/// For a call that gets no answer, this is only what the log says.
fn injected_error(fault: &Fault) -> Status {
    let Some(code) = fault.code else {
        return if fault.hang {
            Status::deadline_exceeded("the mock never answers")
        } else {
            Status::unavailable("the mock drops the connection")
        };
    };
    let code = (code as i32).into();
    let mut details = fault.retry_after.map(|delay| ErrorDetails::with_retry_info(Some(delay))).unwrap_or_default();
    for (field, description) in &fault.violations {
        details.add_bad_request_violation(field, description);
    }
    Status::with_error_details(code, fault.text(), details)
}

fn undecodable(error: &prost::DecodeError) -> Status {
    Status::invalid_argument(format!("the request cannot be decoded: {error}"))
}

async fn pause(delay: Option<Duration>) {
    if let Some(delay) = delay {
        tokio::time::sleep(delay).await;
    }
}
