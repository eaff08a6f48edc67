//! See journals/developerconnect.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::{self, insights_config::InsightsConfigContext};

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = pb::InsightsConfig;

    /// The service needs something to watch. With no application, that is the config's own project.
    fn normalize(&self, context: Context<'_>, desired: &mut pb::InsightsConfig, actual: Option<&pb::InsightsConfig>) {
        if let (None, Some(project)) = (actual, context.name.and_then(|name| name.get("project"))) {
            let own = pb::Projects { project_ids: vec![project.to_owned()] };
            desired.insights_config_context.get_or_insert(InsightsConfigContext::Projects(own));
        }
    }
}
