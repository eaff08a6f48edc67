//! Keeps [`Declarations`] in step with the objects of the IAM kinds.

use std::sync::Arc;

use super::queue::{Priority, Queue};
use crate::iam::{Declarations, Standing};
use crate::k8s::ObjectKey;

#[derive(Clone)]
pub struct Grants {
    pub declarations: Arc<Declarations>,
    queue: Arc<Queue<ObjectKey>>,
}

impl Grants {
    pub fn new(queue: Arc<Queue<ObjectKey>>) -> Self {
        Self { declarations: Arc::default(), queue }
    }

    /// With None, the object has gone.
    pub fn observe(&self, key: &ObjectKey, standing: Option<Standing>) {
        self.declarations.observe(key, standing).iter().for_each(|key| self.queue.add(key, Priority::Changed));
    }

    /// Ends a pass. If the object goes on holding its policy, its record says so by now.
    pub fn release(&self, key: &ObjectKey) {
        self.declarations.release(key).iter().for_each(|key| self.queue.add(key, Priority::Changed));
    }
}
