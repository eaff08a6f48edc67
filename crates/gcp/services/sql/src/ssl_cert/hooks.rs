//! See journals/sql.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{DatabaseInstance, SqlInstancesGetRequest, SqlSslCertsGetRequest, SslCert};

const GET_INSTANCE: &str = "google.cloud.sql.v1beta4.SqlInstancesService.Get";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = SslCert;

    /// Only the instance shows its certificate authority.
    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let reply = service.send(call.clone()).await?;
        if verb != Verb::Get {
            return Ok(reply);
        }
        let SqlSslCertsGetRequest { instance, project, .. } = call.decode()?;
        let instance = match service.send(Call::new(GET_INSTANCE, &SqlInstancesGetRequest { instance, project })).await
        {
            // Neither says anything of the certificate, which has just been read.
            Err(error) if matches!(error.code, Code::NotFound | Code::PermissionDenied) => return Ok(reply),
            read => read?.decode::<DatabaseInstance>()?,
        };
        reply.edit(|cert: &mut SslCert| cert.server_ca_cert = instance.server_ca_cert.unwrap_or_default().cert)
    }
}
