//! The planner on a kind of our own, with the tests standing in for the service.

mod calls;
mod diff;
pub mod fixture;
mod identity;
mod properties;
mod removal;
mod replies;
mod respelling;
mod sending;
mod spec;
mod unreadable;
