//! See journals/monitoring-metricsscope.md.

use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use krmgen_kind::{ResourceName, async_trait};

use crate::pb;

const GET_PROJECT: &str = "google.cloud.resourcemanager.v3.Projects.GetProject";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::MonitoredProject;

    /// A scope lists its projects by number, so one that is named by its id is looked up.
    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        let reply = service.send(call).await?;
        let Some(name) = context.name.filter(|name| verb == Verb::Get && !is_number(name.id())) else {
            return Ok(reply);
        };
        let scope: pb::MetricsScope = reply.decode()?;
        if !scope.monitored_projects.iter().any(|project| is_number(last_segment(&project.name))) {
            return Ok(reply);
        }
        let request = pb::ResourcemanagerGetProjectRequest { name: format!("projects/{}", name.id()) };
        let project: pb::ResourcemanagerProject =
            service.send(Call::new(GET_PROJECT, &request)).await.map_err(explain)?.decode()?;
        reply.edit(|scope| rename(scope, last_segment(&project.name), name))
    }
}

fn is_number(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_digit())
}

fn last_segment(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

fn explain(mut error: CallError) -> CallError {
    if error.code == Code::PermissionDenied {
        error.details.push("The project's number could not be read. Give that number in spec.resourceID.".into());
    }
    error
}

fn rename(scope: &mut pb::MetricsScope, number: &str, name: &ResourceName) {
    for project in scope.monitored_projects.iter_mut().filter(|project| last_segment(&project.name) == number) {
        project.name = name.to_string();
    }
}

#[cfg(test)]
mod tests {
    use krmgen_kind::NamePattern;

    use super::*;

    #[test]
    fn only_the_project_with_that_number_gets_the_id() {
        let pattern: NamePattern = "scopes/{scope}/projects/{project}".parse().unwrap();
        let listed = |name: &str| pb::MonitoredProject { name: name.into(), ..Default::default() };
        let monitored_projects = vec![listed("scopes/1/projects/12"), listed("scopes/1/projects/2")];
        let mut scope = pb::MetricsScope { monitored_projects, ..Default::default() };
        rename(&mut scope, "2", &pattern.parse("scopes/a/projects/b").unwrap());
        assert_eq!(scope.monitored_projects, [listed("scopes/1/projects/12"), listed("scopes/a/projects/b")]);
    }
}
