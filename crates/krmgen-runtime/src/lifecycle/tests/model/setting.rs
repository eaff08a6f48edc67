//! What stays the same during one check.

use crate::lifecycle::{Room, Traits};

/// The id that a client gives.
pub const NAME: &str = "things/one";

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub kind: Traits,
    pub has_operations: bool,
    pub has_tombstones: bool,
    /// What the CRD's status can hold.
    pub room: Room,
    pub company: Company,
    /// Whether every write waits for approval, and someone may change the resource from outside.
    pub approves: bool,
    /// Whether an edit is of an immutable field, and the object lets its resource be replaced.
    pub replaces: bool,
    /// How many faults one history may have. Edits and deletions are none.
    pub faults: u8,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Company {
    Alone,
    /// Someone else has made a resource of that name.
    Stranger,
    /// A second object may name the same resource.
    Rival,
}

/// A fault of the controller, put back to show that the check finds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    ShortGrace,
    TrustsOneNotFound,
    DropsRestoredRecord,
    DeletesUnderRival,
    ResendsWithoutSearch,
    /// A digest leaves out the resource as it is.
    DigestsOnlyTheSpec,
    /// The record keeps nothing of an approval.
    ForgetsApprovals,
    /// A replacement does not wait for a Delete that had no answer.
    OutrunsItsDelete,
}
