//! The calls for a part of a shared document. Its read is a projection of the document, and its write an edit.
//!
//! All the parts of one document share its reads, and the edits that wait go in one write, under the token.

mod access;
mod documents;
mod edit;
mod round;

pub use access::{Freshness, PartCloud, SharedDocuments};
pub use edit::{Contents, Edit};
