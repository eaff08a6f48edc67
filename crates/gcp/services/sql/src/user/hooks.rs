//! See journals/sql.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{SqlUsersDeleteRequest, SqlUsersGetRequest, SqlUsersUpdateRequest, User, UserSqlUserType as Type};

const GET: &str = "google.cloud.sql.v1beta4.SqlUsersService.Get";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = User;

    /// MySQL knows an IAM user by what its address has before the `@`.
    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let stated = at.spec["type"].as_str().and_then(|name| Type::from_str_name(&name.to_ascii_uppercase()));
        let iam = stated.filter(|stated| matches!(stated, Type::CloudIamUser | Type::CloudIamServiceAccount));
        let Some((iam, name)) = iam.zip(at.name).filter(|(_, name)| verb != Verb::Create && name.id().contains('@'))
        else {
            return service.send(call).await;
        };
        let part = |variable| name.get(variable).unwrap_or_default().to_owned();
        let get = |id: &str| {
            let (project, instance, host) = (part("project"), part("instance"), part("host"));
            service.send(Call::new(GET, &SqlUsersGetRequest { instance, name: id.into(), project, host }))
        };
        let absent = match get(name.id()).await {
            Err(error) if error.code == Code::NotFound => error,
            Ok(_) if verb != Verb::Get => return service.send(call).await,
            read => return read,
        };
        let short = name.id().split('@').next().unwrap_or_default().to_owned();
        let reply = get(&short).await?;
        let user: User = reply.decode()?;
        // An account of that name may be a built-in one, or that of an address in another domain.
        if user.r#type() != iam || !(user.iam_email.is_empty() || user.iam_email.eq_ignore_ascii_case(name.id())) {
            return Err(absent);
        }
        let call = match verb {
            Verb::Update => call.edit(|request: &mut SqlUsersUpdateRequest| request.name = short)?,
            Verb::Delete => call.edit(|request: &mut SqlUsersDeleteRequest| request.name = short)?,
            _ => return Ok(reply),
        };
        service.send(call).await
    }
}
