//! Where a kind is served, and which project pays for its calls.

use krmgen_definition::Endpoint;
use krmgen_kind::NamePattern;

use super::Draft;
use crate::config::{QuotaProject, Switch};
use crate::diagnostic::Place;
use crate::protos::annotations;
use crate::targets::Targets;

pub fn find_endpoint(draft: &mut Draft<'_>, _: &Targets) {
    let service = draft.project.services.get(&draft.config.service).cloned().unwrap_or_default();
    let of_service = Place::file(format!("services/{}/service.yaml", draft.config.service));
    let (regional, of_regional) = match draft.settings.regional_endpoint.clone() {
        None | Some(Switch::Flag(true)) => (service.regional_endpoint, of_service.clone()),
        Some(own) => (own.on(), draft.place(&["regionalEndpoint"])),
    };
    let declared = draft.resource.get.as_ref().and_then(|get| annotations::default_host(get.parent_service()));
    let host = service.endpoint.or(declared);

    let is_host =
        |host: &str| !host.is_empty() && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._:{}".contains(c));
    for (host, place) in [(&host, of_service), (&regional, of_regional)] {
        if let Some(host) = host.as_ref().filter(|host| !is_host(host)) {
            let remedy = "write `host` or `host:port`; for a URL, start the manager with --endpoint";
            draft.errors.push(place.says(format!("`{host}` is not a host"), remedy));
        }
    }
    if let Some(template) = &regional {
        check_variables(draft, template);
    }
    draft.kind.definition.endpoint = Endpoint {
        service: Some(draft.config.service.clone()),
        host,
        regional,
        regional_except: service.regional_endpoint_except,
        charges_own_project: service.quota_project == Some(QuotaProject::Resource),
    };
}

/// Without this, every call would silently go to the global host.
fn check_variables(draft: &mut Draft<'_>, template: &str) {
    let mut known: Vec<_> =
        draft.resource.patterns.iter().flat_map(NamePattern::variables).map(str::to_owned).collect();
    known.sort();
    known.dedup();
    for variable in template.split('{').skip(1).filter_map(|rest| rest.split('}').next()) {
        let variable = variable.strip_suffix(Endpoint::REGION).unwrap_or(variable);
        if !known.iter().any(|known| known == variable) {
            let cause = format!("the host `{template}` needs a `{variable}`, and the resource's name has none");
            let remedy = format!(
                "set this kind's `regionalEndpoint` to a host made of {}, or to `false` for the global one",
                known.join(", ")
            );
            draft.fail(&["regionalEndpoint"], cause, remedy);
        }
    }
}
