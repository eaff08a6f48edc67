//! How urgent a pass is, and which limit it meets.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Someone is waiting for it.
    Change,
    /// A resync or a retry, which leaves half of each limit to changes.
    Routine,
}

/// What keeps a pass from calling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    /// `--calls-per-second`.
    Rate,
    /// The service has refused calls as too many.
    Quota,
    /// The service has yet to answer those that are under way.
    Concurrency,
}
