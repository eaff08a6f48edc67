//! See journals/compute.md.

use krmgen_kind::hooks::{self, Context};

use crate::pb::HealthCheck;

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = HealthCheck;

    fn normalize(&self, _: Context<'_>, desired: &mut HealthCheck, _: Option<&HealthCheck>) {
        let types = [
            ("GRPC", desired.grpc_health_check.is_some()),
            ("GRPC_WITH_TLS", desired.grpc_tls_health_check.is_some()),
            ("HTTP", desired.http_health_check.is_some()),
            ("HTTP2", desired.http2_health_check.is_some()),
            ("HTTPS", desired.https_health_check.is_some()),
            ("SSL", desired.ssl_health_check.is_some()),
            ("TCP", desired.tcp_health_check.is_some()),
        ];
        let implied = types.into_iter().find(|(_, is_given)| *is_given).map(|(name, _)| name.to_owned());
        desired.r#type = desired.r#type.take().or(implied);
    }
}
