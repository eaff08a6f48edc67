//! A stateful gRPC server for any resource-oriented API.
