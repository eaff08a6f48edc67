//! See journals/spanner-admin-database.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use prost::Message;

use crate::pb;

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::Database;

    /// Statements cannot run twice. Under an id that follows from the list, a repeat finds the first operation.
    async fn send(&self, context: Context<'_>, _: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        if !call.method.ends_with(".UpdateDatabaseDdl") {
            return service.send(call).await;
        }
        let (mut request, ddl) = (call.decode::<pb::UpdateDatabaseDdlRequest>()?, &context.spec["ddl"]);
        let last = ddl.as_array().and_then(|statements| statements.last()?.as_str());
        if last != request.statements.last().map(String::as_str) {
            return service.send(call).await;
        }
        request.operation_id = format!("krmgen_{:016x}", fnv(&ddl.to_string()));
        match service.send(Call::new(&call.method, &request)).await {
            Err(error) if error.code == Code::AlreadyExists => {
                let name = format!("{}/operations/{}", request.database, request.operation_id);
                let first = pb::LongrunningOperation { name, ..pb::LongrunningOperation::default() };
                Ok(Reply { method: call.method, response: first.encode_to_vec() })
            }
            reply => reply,
        }
    }
}

/// FNV-1a, which unlike the standard hasher is the same in every build.
fn fnv(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
