//! See journals/bigquery.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{Access, Dataset, UpdateOrPatchDatasetRequest, UpdateOrPatchDatasetRequestUpdateMode as Mode};

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Dataset;

    fn normalize(&self, _: Context<'_>, desired: &mut Dataset, actual: Option<&Dataset>) {
        let Some(actual) = actual else { return };
        if desired.location.eq_ignore_ascii_case(&actual.location) {
            desired.location.clone_from(&actual.location);
        }
        let held: Vec<_> = actual.access.iter().map(|entry| (meaning(entry), entry)).collect();
        for entry in &mut desired.access {
            let meant = meaning(entry);
            if let Some((_, spelling)) = held.iter().find(|(other, _)| *other == meant) {
                entry.clone_from(spelling);
            }
        }
    }

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        match verb {
            // Sending the list back as it was read would undo a grant that was made since.
            Verb::Update if at.spec["access"].is_null() => service.send(call.edit(leave_access)?).await,
            Verb::Delete => service.send(call).await.map_err(with_remedy),
            _ => service.send(call).await,
        }
    }
}

fn leave_access(request: &mut UpdateOrPatchDatasetRequest) {
    request.set_update_mode(Mode::UpdateMetadata);
    request.dataset.iter_mut().for_each(|dataset| dataset.access.clear());
}

fn with_remedy(mut error: CallError) -> CallError {
    if error.reason.as_deref() == Some("resourceInUse") {
        error.message += ". To have its tables deleted too, set the annotation delete-contents-on-destroy to true";
    }
    error
}

/// What is the same for all spellings of a grant.
fn meaning(entry: &Access) -> Access {
    let mut entry = entry.clone();
    entry.role = match entry.role.as_str() {
        "roles/bigquery.dataOwner" => "OWNER".into(),
        "roles/bigquery.dataEditor" => "WRITER".into(),
        "roles/bigquery.dataViewer" => "READER".into(),
        _ => entry.role,
    };
    let member = std::mem::take(&mut entry.iam_member);
    match member.split_once(':') {
        Some(("user" | "serviceAccount", address)) => entry.user_by_email = address.into(),
        Some(("group", address)) => entry.group_by_email = address.into(),
        Some(("domain", domain)) => entry.domain = domain.into(),
        _ if member == "allAuthenticatedUsers" => entry.special_group = member,
        _ => entry.iam_member = member,
    }
    for address in [&mut entry.user_by_email, &mut entry.group_by_email, &mut entry.domain] {
        address.make_ascii_lowercase();
    }
    entry
}
