//! Tells whether any of the calls that a hook makes for one verb may have reached the service.

use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};

pub struct Delivery<'a> {
    service: &'a dyn Service,
    possible: AtomicBool,
}

impl<'a> Delivery<'a> {
    pub fn to(service: &'a dyn Service) -> Self {
        Self { service, possible: AtomicBool::new(false) }
    }

    /// A verb is unsent only if all of its calls were.
    pub fn settle(&self, mut error: CallError) -> CallError {
        error.unsent &= !self.possible.load(Ordering::Relaxed);
        error
    }
}

#[async_trait]
impl Service for Delivery<'_> {
    async fn send(&self, call: Call) -> Result<Reply, CallError> {
        // Set first, since a hook may drop a call that is under way.
        let before = self.possible.swap(true, Ordering::Relaxed);
        let outcome = self.service.send(call).await;
        if !before && outcome.as_ref().is_err_and(|error| error.unsent) {
            self.possible.store(false, Ordering::Relaxed);
        }
        outcome
    }
}
