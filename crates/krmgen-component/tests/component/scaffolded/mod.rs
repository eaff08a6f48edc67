//! What `krmgen scaffold wrapper` writes, compiled and tested here. The command's own tests hold it against these
//! files. Only the handlers of `store` are edited.

mod cluster_role;
mod pod;
mod stateful_set;
pub mod store;
mod untyped;
