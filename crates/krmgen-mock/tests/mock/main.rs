//! The mock, over real gRPC on loopback.

mod apis;
mod client;
mod faults;
mod faults_file;
mod operations;
mod serving;
mod shapes;
mod standard;
