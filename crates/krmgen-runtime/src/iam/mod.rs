//! IAM policies as sets of entries, with no I/O. docs/iam.md says what users can rely on.
//!
//! A spec makes a [`Declaration`], which a [`Policy`] is held against. The [`Change`] that follows touches nothing else.
//! [`Declarations`] knows what all objects declare, so that none revokes what another still wants.

mod change;
mod declaration;
mod declarations;
mod entry;
mod name;
mod policy;
#[cfg(test)]
pub mod tests;

pub use change::{Change, Rewrite, apply};
pub use declaration::{Declaration, Reach};
pub use declarations::{Declarations, Footing, Others, Standing};
pub use entry::{Digests, Entry};
pub use name::{policy_key, policy_name, target_of};
pub use policy::{Policy, can_hold};
