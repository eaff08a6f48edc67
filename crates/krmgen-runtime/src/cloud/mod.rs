//! Calls to the services.

mod added;
mod client;
mod delivery;
mod failure;
mod inventory;
mod likeness;
mod observe;
mod operation;
mod part;
mod rehearsal;
mod reply;
mod request;
mod search;
pub mod transport;
mod validate;
mod violation;
mod wait;

pub(crate) use client::Cloud;
pub(crate) use failure::Failure;
pub(crate) use inventory::{Collection, CollectionError};
pub(crate) use observe::{Reader, observe, read};
pub(crate) use operation::{Made, Progress};
pub(crate) use part::{Contents, Edit, Freshness, PartCloud, SharedDocuments};
pub(crate) use request::{Inputs, new_request_id};
pub(crate) use search::search;
pub(crate) use validate::validate;
pub(crate) use wait::WaitCall;
