//! The testkit, as a project's tests use it.

mod cluster;
mod fuzzing;
mod token_stub;
