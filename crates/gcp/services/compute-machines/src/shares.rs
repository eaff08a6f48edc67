//! The projects that a reservation or a node group is shared with. See journals/compute.md.

use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::Context;
use prost::Message;

use crate::pb::{ResourcemanagerGetProjectRequest, ResourcemanagerProject, ShareSettings, ShareSettingsProjectConfig};

const GET_PROJECT: &str = "google.cloud.resourcemanager.v3.Projects.GetProject";

/// A read has each project of a share by its number. This puts back the ids that the spec gives.
pub async fn respell_shares<Resource: Message + Default>(
    at: Context<'_>,
    reply: Reply,
    shares: fn(&mut Resource) -> &mut Option<ShareSettings>,
    service: &dyn Service,
) -> Result<Reply, CallError> {
    let Some(mut settings) = shares(&mut reply.decode()?).take() else { return Ok(reply) };
    let projects = &mut settings.project_map;
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let entries = at.spec["shareSettings"]["projectMap"].as_array().into_iter().flatten();
    let keys = entries.filter_map(|entry| entry.get("keyRef").or(entry.get("idRef"))?["external"].as_str());
    for id in keys.map(|key| key.trim_start_matches("projects/")).collect::<Vec<_>>() {
        if is_number(id) || projects.contains_key(id) || !projects.keys().any(|key| is_number(key)) {
            continue;
        }
        let request = ResourcemanagerGetProjectRequest { name: format!("projects/{id}") };
        let project: ResourcemanagerProject = match service.send(Call::new(GET_PROJECT, &request)).await {
            // The share then differs. To fail would say that the resource is absent, or keep it from being deleted.
            Err(error) if matches!(error.code, Code::NotFound | Code::PermissionDenied) => continue,
            reply => reply?.decode()?,
        };
        if projects.remove(project.name.trim_start_matches("projects/")).is_some() {
            projects.insert(id.to_owned(), ShareSettingsProjectConfig { project_id: Some(id.to_owned()) });
        }
    }
    reply.edit(|resource| *shares(resource) = Some(settings))
}

#[cfg(test)]
mod tests {
    use std::task::{self, Poll, Waker};

    use krmgen_kind::async_trait;
    use krmgen_kind::serde_json::json;

    use super::*;
    use crate::pb::Reservation;

    /// Knows one project, `guest`, whose number is 7.
    struct Projects;

    #[async_trait]
    impl Service for Projects {
        async fn send(&self, call: Call) -> Result<Reply, CallError> {
            if call.decode::<ResourcemanagerGetProjectRequest>()?.name != "projects/guest" {
                return Err(CallError::new(Code::PermissionDenied, "no such project"));
            }
            Ok(Reply::new(GET_PROJECT, &ResourcemanagerProject { name: "projects/7".into(), ..Default::default() }))
        }
    }

    fn shared_with(projects: &[&str]) -> Reservation {
        let entry = |id: &&str| ((*id).to_owned(), ShareSettingsProjectConfig { project_id: Some((*id).to_owned()) });
        let settings = ShareSettings { project_map: projects.iter().map(entry).collect(), share_type: None };
        Reservation { share_settings: Some(settings), ..Default::default() }
    }

    #[test]
    fn only_a_number_that_the_spec_gives_as_an_id_is_respelt() {
        let entries = ["gone", "guest", "8"].map(|id| json!({"keyRef": {"external": id}}));
        let spec = json!({"shareSettings": {"projectMap": entries}});
        let read = Reply::new("Get", &shared_with(&["7", "8", "9"]));
        let work =
            respell_shares(Context::new(None, &spec), read, |it: &mut Reservation| &mut it.share_settings, &Projects);
        let Poll::Ready(reply) = std::pin::pin!(work).poll(&mut task::Context::from_waker(Waker::noop())) else {
            panic!("nothing here waits");
        };
        assert_eq!(reply.unwrap().decode::<Reservation>().unwrap(), shared_with(&["guest", "8", "9"]));
    }
}
