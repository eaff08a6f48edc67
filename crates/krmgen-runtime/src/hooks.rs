//! Runs a kind's typed hooks on dynamic messages. A kind without hooks gets the default behaviour.

use std::sync::Mutex;

use async_trait::async_trait;
use krmgen_definition::find_method;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::health::Health;
use krmgen_kind::hooks::{Context, Verb};
use prost::{DecodeError, Message};
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};

use crate::catalog::LoadedKind;
use crate::lock;
use crate::message::restore_unknown;

pub fn after_read(
    kind: &LoadedKind,
    context: Context<'_>,
    read: DynamicMessage,
) -> Result<DynamicMessage, DecodeError> {
    let Some(hooks) = kind.code.hooks() else { return Ok(read) };
    let edited = hooks.after_read(context, &read.encode_to_vec())?;
    let mut edited = DynamicMessage::decode(kind.message.clone(), edited.as_slice())?;
    restore_unknown(&read, &mut edited);
    Ok(edited)
}

pub fn normalize(
    kind: &LoadedKind,
    context: Context<'_>,
    desired: &DynamicMessage,
    actual: Option<&DynamicMessage>,
) -> Result<DynamicMessage, DecodeError> {
    let Some(hooks) = kind.code.hooks() else { return Ok(desired.clone()) };
    let edited = hooks.normalize(context, &desired.encode_to_vec(), actual.map(Message::encode_to_vec).as_deref())?;
    DynamicMessage::decode(kind.message.clone(), edited.as_slice())
}

pub fn guard(
    kind: &LoadedKind,
    context: Context<'_>,
    verb: Verb,
    desired: Option<&DynamicMessage>,
    actual: Option<&DynamicMessage>,
) -> Result<(), String> {
    let Some(hooks) = kind.code.hooks() else { return Ok(()) };
    let [desired, actual] = [desired, actual].map(|message| message.map(Message::encode_to_vec));
    hooks.guard(context, verb, desired.as_deref(), actual.as_deref())
}

pub fn health(
    kind: &LoadedKind,
    context: Context<'_>,
    actual: &DynamicMessage,
    default: Option<Health>,
) -> Option<Health> {
    kind.code.hooks().map_or(default, |hooks| hooks.health(context, &actual.encode_to_vec(), default))
}

pub async fn send(
    kind: &LoadedKind,
    context: Context<'_>,
    verb: Verb,
    call: Call,
    service: &dyn Service,
) -> Result<Reply, CallError> {
    let Some(hooks) = kind.code.hooks() else { return service.send(call).await };
    let restoring = Restoring { service, pool: &kind.pool, original: call.clone(), replies: Mutex::default() };
    let mut reply = hooks.send(context, verb, call, &restoring).await?;
    if let Some(original) = lock(&restoring.replies).iter().rfind(|original| original.method == reply.method)
        && let Some(method) = find_method(&kind.pool, &reply.method)
    {
        reply.response = restored(&method.output(), &original.response, reply.response)?;
    }
    Ok(reply)
}

/// The service as a hook sees it: the request that the hook was handed goes out with its unknown fields.
struct Restoring<'a> {
    service: &'a dyn Service,
    pool: &'a DescriptorPool,
    original: Call,
    replies: Mutex<Vec<Reply>>,
}

#[async_trait]
impl Service for Restoring<'_> {
    async fn send(&self, mut call: Call) -> Result<Reply, CallError> {
        if call.method == self.original.method
            && let Some(method) = find_method(self.pool, &call.method)
        {
            call.request = restored(&method.input(), &self.original.request, call.request)?;
        }
        let reply = self.service.send(call).await?;
        lock(&self.replies).push(reply.clone());
        Ok(reply)
    }
}

fn restored(message: &MessageDescriptor, original: &[u8], edited: Vec<u8>) -> Result<Vec<u8>, DecodeError> {
    if original == edited {
        return Ok(edited);
    }
    let mut edited = DynamicMessage::decode(message.clone(), edited.as_slice())?;
    restore_unknown(&DynamicMessage::decode(message.clone(), original)?, &mut edited);
    Ok(edited.encode_to_vec())
}
