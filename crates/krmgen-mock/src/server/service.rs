//! The course of one call: admit it, draw its faults, carry it out, record it, answer.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use prost_reflect::DynamicMessage;
use tokio::sync::Notify;
use tonic::Status;

use super::reflection::Reflection;
use crate::catalog::{Catalog, GET_OPERATION, Verb};
use crate::cloud::Cloud;
use crate::faults::{Injected, Schedule};
use crate::log::Log;
use crate::request::{Request, Sent};
use crate::response::Response;
use crate::rest::Routes;
use crate::shared::{Policies, PolicyRequest, elements};
use crate::{Api, Call, Error, Fault, Faults, Gate, HttpReply, Moment, Options, Transport, contract, fields, routing};

/// How long a Wait method holds its answer, as Compute's does, and how often it looks at the operation.
const LONGEST_WAIT: Duration = Duration::from_mins(2);
const WAIT_TICK: Duration = Duration::from_millis(20);

pub struct Service {
    pub catalog: Catalog,
    pub log: Log,
    pub(super) reflection: Reflection,
    /// Built on first use, which a gRPC client never makes.
    routes: OnceLock<Routes>,
    cloud: Mutex<Cloud>,
    /// Locked after `cloud`.
    policies: Mutex<Policies>,
    schedule: Mutex<Schedule>,
    gate: Mutex<Option<Arc<dyn Gate>>>,
    token_file: Option<PathBuf>,
    header_files: Vec<(String, PathBuf)>,
}

enum Work {
    Resource(Box<Request>, Sent),
    Policy(Box<PolicyRequest>),
    /// The request, and the operation's name as that has it.
    Poll(DynamicMessage, String),
}

/// What a transport is to send back.
pub struct Answer {
    pub outcome: Result<Response, Status>,
    pub http_reply: Option<HttpReply>,
}

impl Service {
    pub fn new(apis: Vec<Api>, options: Options) -> Result<Self, Error> {
        for path in options.require_token.iter().chain(options.require_headers.iter().map(|(_, path)| path)) {
            read_secret(path)?;
        }
        let catalog = Catalog::new(apis)?;
        Ok(Self {
            schedule: Mutex::new(Schedule::new(options.faults, &catalog)?),
            catalog,
            log: Log::open(options.call_log.as_deref())?,
            reflection: Reflection::default(),
            routes: OnceLock::new(),
            cloud: Mutex::new(Cloud::new(options.switches)),
            policies: Mutex::default(),
            gate: Mutex::default(),
            token_file: options.require_token,
            header_files: options.require_headers,
        })
    }

    /// The cloud as it is by now.
    pub fn cloud(&self) -> MutexGuard<'_, Cloud> {
        let mut cloud = self.cloud.lock().unwrap_or_else(PoisonError::into_inner);
        cloud.finish_due_operations();
        cloud
    }

    pub fn policies(&self) -> MutexGuard<'_, Policies> {
        self.policies.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn routes(&self) -> &Routes {
        self.routes.get_or_init(|| Routes::new(&self.catalog))
    }

    /// Whether a request over HTTP would be about something that the mock holds, were it meant for `method`.
    pub fn knows(&self, method: &str, sent: &Sent) -> bool {
        let mut cloud = self.cloud();
        match self.catalog.operation_field(method) {
            Some(field) => {
                fields::text(&sent.message, field).is_some_and(|name| cloud.operations.find(&name).is_some())
            }
            None => {
                cloud.interpret(self.catalog.handlers(method), sent, Transport::Rest).is_ok_and(|r| cloud.knows(&r))
            }
        }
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

    pub async fn answer(self: Arc<Self>, mut call: Call, sent: Result<Sent, Status>, hang_up: Arc<Notify>) -> Answer {
        let work = match self.admit(&mut call, sent) {
            Ok(work) => work,
            Err(refusal) => return Answer { outcome: self.record(call, Err(refusal)), http_reply: None },
        };
        // In a task of its own: a service carries on when its client gives up.
        let served = tokio::spawn(self.serve(call, work)).await;
        let (answer, failure) = served.unwrap_or_else(|error| {
            (Answer { outcome: Err(Status::internal(error.to_string())), http_reply: None }, Fault::default())
        });
        if failure.drop_connection {
            hang_up.notify_one();
        }
        if failure.drop_connection || failure.hang {
            std::future::pending::<()>().await;
        }
        answer
    }

    /// Also returns the fault that fails the call, or else one that does nothing.
    async fn serve(self: Arc<Self>, mut call: Call, work: Work) -> (Answer, Fault) {
        let gate = self.gate().clone().map(|gate| (gate, call.clone()));
        if let Some((gate, call)) = &gate {
            gate.pass(call, Moment::Before).await;
        }
        let service = self.host_of(&work).unwrap_or_else(|| "the service".to_owned());
        let faults = self.schedule().strike(&service, &call.method, call.name.as_deref().unwrap_or_default());
        call.faulted = faults.iter().next().is_some();
        let delay = |after_commit: bool| {
            let delays = faults.iter().filter(|fault| fault.after_commit == after_commit);
            delays.filter_map(|fault| fault.delay).reduce(Duration::saturating_add)
        };
        let (before, after) = (delay(false), delay(true));
        pause(before).await;
        if let Work::Poll(_, operation) = &work
            && self.catalog.waits(&call.method)
            && !faults.iter().any(Fault::fails_call)
        {
            self.wait_for(operation).await;
        }
        let outcome = self.carry_out(call, work, &faults);
        pause(after).await;
        if let Some((gate, call)) = &gate {
            gate.pass(call, Moment::After).await;
        }
        let failure = faults.iter().find(|fault| fault.fails_call()).cloned().unwrap_or_default();
        (Answer { outcome, http_reply: faults.first(|fault| fault.http_reply.clone()) }, failure)
    }

    async fn wait_for(&self, operation: &str) {
        let deadline = Instant::now() + LONGEST_WAIT;
        while self.cloud().operations.is_slow(operation) && Instant::now() < deadline {
            tokio::time::sleep(WAIT_TICK).await;
        }
    }

    /// The host that the protos give the service which is called.
    fn host_of(&self, work: &Work) -> Option<String> {
        match work {
            Work::Resource(request, _) => request.handler.kind.definition.endpoint.host.clone(),
            Work::Policy(request) => request.handler.policy.endpoint.host.clone(),
            Work::Poll(_, name) => self.cloud().operations.find(name)?.1.kind.definition.endpoint.host.clone(),
        }
    }

    /// Notes in `call` all that can be learnt of it, even if it is then refused.
    fn admit(&self, call: &mut Call, sent: Result<Sent, Status>) -> Result<Work, Status> {
        call.write = self.catalog.writes(&call.method);
        let understood = sent.and_then(|sent| Ok((self.interpret(call, &sent)?, sent.message)));
        self.authenticate(call)?;
        let (work, message) = understood?;
        if let Some(method) = self.catalog.descriptor(&call.method) {
            // The template in that method's proto is not the one that a service has for it.
            if call.method != GET_OPERATION {
                contract::check_templates(&method, &message)?;
            }
            // Over HTTP the URL does the routing.
            if call.transport == Transport::Grpc || call.routing.is_some() {
                routing::check(&method, &message, call.routing.as_deref())?;
            }
        }
        Ok(work)
    }

    fn interpret(&self, call: &mut Call, sent: &Sent) -> Result<Work, Status> {
        call.request = fields::json(&sent.message);
        if let Some(field) = self.catalog.operation_field(&call.method) {
            let name = fields::text(&sent.message, field).unwrap_or_default();
            call.name = self.cloud().operations.find(&name).map(|(_, id)| id.name.to_string());
            contract::check_required(&sent.message, |_| true, |_| false)?;
            return Ok(Work::Poll(sent.message.clone(), name));
        }
        if let handlers @ [_, ..] = self.catalog.policy_handlers(&call.method) {
            let mut request = PolicyRequest::read(handlers, &sent.message)?;
            self.policies().complete(&mut request);
            call.name = Some(request.target.clone());
            return Ok(Work::Policy(Box::new(request)));
        }
        let request = self.cloud().interpret(self.catalog.handlers(&call.method), sent, call.transport)?;
        call.name = Some(request.subject());
        Ok(Work::Resource(Box::new(request), sent.clone()))
    }

    fn authenticate(&self, call: &Call) -> Result<(), Status> {
        let read = |path| read_secret(path).map_err(|error| Status::internal(error.to_string()));
        for (name, path) in &self.header_files {
            let wanted = read(path)?;
            if call.headers.get(name).is_none_or(|sent| *sent != wanted) {
                return Err(Status::unauthenticated(format!("the header {name} is missing or wrong")));
            }
        }
        let Some(path) = &self.token_file else { return Ok(()) };
        let token = read(path)?;
        match call.authorization.as_deref().and_then(|header| header.split_once(' ')) {
            Some((scheme, sent)) if scheme.eq_ignore_ascii_case("bearer") && sent == token => Ok(()),
            Some(_) => Err(Status::unauthenticated("the bearer token is wrong")),
            None => Err(Status::unauthenticated("the call has no bearer token")),
        }
    }

    fn carry_out(&self, mut call: Call, mut work: Work, faults: &Injected) -> Result<Response, Status> {
        // Held until the call is recorded, so that the log has the order in which calls took effect.
        let mut cloud = self.cloud();
        let mut perform = || match &mut work {
            Work::Resource(request, sent) => {
                if let Some(mut update) = elements::as_update(request, sent, &cloud)? {
                    cloud.perform(&mut update, faults)
                } else {
                    let is_new = cloud.store.named(request.name.as_str()).is_none();
                    let outcome = cloud.perform(request, faults);
                    let name = request.name.as_str();
                    if request.handler.verb == Verb::Create && is_new && cloud.store.named(name).is_some() {
                        self.policies().created(&request.handler.kind.definition.kind, name);
                    }
                    outcome
                }
            }
            Work::Policy(request) => self.policies().perform(request, &cloud),
            Work::Poll(request, operation) => cloud.poll(request, operation),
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
        if let Work::Resource(request, _) = work {
            call.name = Some(request.subject());
        }
        self.record(call, outcome)
    }

    fn record(&self, mut call: Call, outcome: Result<Response, Status>) -> Result<Response, Status> {
        if let Err(status) = &outcome {
            call.code = i32::from(status.code()).into();
            call.message = Some(status.message().to_owned());
        }
        self.log.record(call).map_err(|error| Status::internal(format!("cannot write the call log: {error}")))?;
        outcome
    }
}

fn read_secret(path: &Path) -> Result<String, Error> {
    let text = std::fs::read_to_string(path).map_err(|cause| Error::Token { path: path.to_owned(), cause })?;
    Ok(text.trim_start_matches('\u{feff}').trim().to_owned())
}

/// For a call that gets no answer, this is only what the log says.
fn injected_error(fault: &Fault) -> Status {
    match fault.code {
        Some(code) => fault.error(code),
        None if fault.hang => Status::deadline_exceeded("the mock never answers"),
        None => Status::unavailable("the mock drops the connection"),
    }
}

async fn pause(delay: Option<Duration>) {
    if let Some(delay) = delay {
        tokio::time::sleep(delay).await;
    }
}
