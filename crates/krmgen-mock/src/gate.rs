//! Lets a test stop a call on its way.

use std::pin::Pin;

use crate::Call;

/// Where a call is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// It has arrived, and has had no effect.
    Before,
    /// It has been carried out, and its reply has not left.
    After,
}

/// Sees each valid call twice, as it arrived. The call goes on when the future ends, even if its client has gone.
pub trait Gate: Send + Sync {
    /// Holds `call` at `moment` until the future ends.
    fn pass<'a>(&'a self, call: &'a Call, moment: Moment) -> Pin<Box<dyn Future<Output = ()> + Send + 'a>>;
}
