//! See journals/networksecurity.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::{self, security_profile::Profile};

/// The priority of the filter that the service adds to deny all else.
const LAST: i32 = i32::MAX;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::SecurityProfile;

    fn after_read(&self, context: Context<'_>, actual: &mut pb::SecurityProfile) {
        let mut given = context.spec["urlFilteringProfile"]["urlFilters"].as_array().into_iter().flatten();
        if let Some(Profile::UrlFilteringProfile(profile)) = &mut actual.profile
            && !given.any(|filter| filter["priority"] == LAST)
        {
            let is_implicit = |filter: &pb::UrlFilter| {
                filter.priority == Some(LAST) && filter.filtering_action() == pb::UrlFilterUrlFilteringAction::Deny
            };
            profile.url_filters.retain(|filter| !is_implicit(filter));
        }
    }
}
