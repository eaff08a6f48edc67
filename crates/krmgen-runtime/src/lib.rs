//! The controller that runs generated kinds.

pub mod cloud;
