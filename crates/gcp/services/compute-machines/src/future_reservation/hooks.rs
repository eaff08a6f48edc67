//! See journals/compute.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::FutureReservation;
use crate::shared::respell_shares;

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = FutureReservation;

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let reply = service.send(call).await?;
        if verb != Verb::Get {
            return Ok(reply);
        }
        respell_shares(at, reply, |it: &mut FutureReservation| &mut it.share_settings, service).await
    }
}
