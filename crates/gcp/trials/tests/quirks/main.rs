//! What particular Google services ask of a request and do to a reply. The journals give the source of each.
//!
//! The tests state the values themselves, since the mock reads the same settings as the manager and agrees with them.

mod life;
mod plan;

mod bigquery;
mod bigtable;
mod compute;
mod defaults;
mod deletes;
mod endpoints;
mod firestore;
mod masks;
mod names;
mod reads;
mod referents;
mod sql;
mod storage;
mod values;
