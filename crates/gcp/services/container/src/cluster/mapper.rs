//! `enablePrivateEndpoint` is the opposite of the field that has replaced it.

use krmgen_kind::Scope;

use crate::pb::ControlPlaneEndpointsConfigIpEndpointsConfig as IpEndpoints;

#[allow(clippy::trivially_copy_pass_by_ref)]
pub fn control_plane_endpoints_config_ip_endpoints_config_enable_public_endpoint_to_proto(
    _: &Scope<'_>,
    is_private: &bool,
    to: &mut IpEndpoints,
) {
    to.enable_public_endpoint = Some(!is_private);
}

pub fn control_plane_endpoints_config_ip_endpoints_config_enable_public_endpoint_from_proto(
    _: &Scope<'_>,
    from: &IpEndpoints,
) -> Option<bool> {
    from.enable_public_endpoint.map(|is_public| !is_public)
}
