//! Components as an operator uses them: with no cluster, and on a real API server.

mod applying;
mod building;
mod builtin;
mod goldens;
mod inventory;
mod mutating;
mod pruning;
mod scaffolded;
mod stage;
mod store;
mod suspending;
mod tasks;
mod trimming;
