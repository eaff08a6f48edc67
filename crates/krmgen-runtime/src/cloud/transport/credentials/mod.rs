//! Who is calling, and which of its credentials go to which service.

mod files;
mod google;
mod identity;
mod oauth2;

pub(super) use google::{QUOTA_PROJECT_HEADER, is_google_host};
pub(super) use identity::{Audience, Identity};
