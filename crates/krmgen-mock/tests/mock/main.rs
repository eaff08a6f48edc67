//! The mock, over real gRPC and HTTP on loopback.

mod apis;
mod client;
mod faults;
mod faults_file;
mod http_client;
mod operations;
mod protocols;
mod rest;
mod serving;
mod shapes;
mod standard;
