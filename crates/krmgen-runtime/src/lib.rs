//! The controller that runs generated kinds.
