//! See journals/gkehub-v1beta1.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::{GkeCluster, Membership, membership, membership_endpoint};

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Membership;

    fn normalize(&self, _: Context<'_>, desired: &mut Membership, actual: Option<&Membership>) {
        let mut actual = actual.cloned();
        let Some((desired, actual)) = cluster(desired).zip(actual.as_mut().and_then(cluster)) else { return };
        let plain = |cluster: &GkeCluster| cluster.resource_link.replacen("/zones/", "/locations/", 1);
        if plain(desired) == plain(actual) {
            desired.resource_link.clone_from(&actual.resource_link);
        }
    }
}

fn cluster(membership: &mut Membership) -> Option<&mut GkeCluster> {
    let membership::Type::Endpoint(endpoint) = membership.r#type.as_mut()?;
    match endpoint.r#type.as_mut()? {
        membership_endpoint::Type::GkeCluster(cluster) => Some(cluster),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use krmgen_kind::hooks::Hooks as _;

    use super::*;
    use crate::pb::MembershipEndpoint;

    fn of(place: &str) -> Membership {
        let resource_link = format!("//container.googleapis.com/projects/p/{place}/clusters/c");
        let cluster = membership_endpoint::Type::GkeCluster(GkeCluster { resource_link, ..Default::default() });
        let endpoint = MembershipEndpoint { r#type: Some(cluster), ..Default::default() };
        Membership { r#type: Some(membership::Type::Endpoint(endpoint)), ..Default::default() }
    }

    #[test]
    fn a_zone_is_the_location_of_that_name_and_no_other() {
        for (actual, expected) in [("zones/a", "zones/a"), ("zones/b", "locations/a")] {
            let (mut desired, spec) = (of("locations/a"), "{}".parse().unwrap());
            Hooks.normalize(Context::new(None, &spec), &mut desired, Some(&of(actual)));
            assert_eq!(desired, of(expected));
        }
    }
}
