//! See journals/cloudidentity.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use prost_types::FieldMask;

use crate::pb::{
    GetMembershipRequest, Membership, MembershipRole, MembershipsModifyMembershipRolesRequest as Modify,
    UpdateMembershipRolesParams,
};

const GET: &str = "google.apps.cloudidentity.v1beta1.MembershipsService.GetMembership";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Membership;

    fn normalize(&self, _: Context<'_>, desired: &mut Membership, actual: Option<&Membership>) {
        // A read has both keys, and a create takes only one.
        desired.member_key.take_if(|key| desired.preferred_member_key.as_ref() == Some(key));
        if let (Some(key), Some(held)) =
            (&mut desired.preferred_member_key, actual.and_then(|it| it.preferred_member_key.as_ref()))
            && key.namespace().is_empty()
            && key.id().eq_ignore_ascii_case(held.id())
        {
            key.id.clone_from(&held.id);
        }
    }

    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        if verb != Verb::Update {
            return service.send(call).await;
        }
        let Modify { name, add_roles: wanted, .. } = call.decode()?;
        let mut reply = service.send(Call::new(GET, &GetMembershipRequest { name: name.clone() })).await?;
        let held = reply.decode::<Membership>()?.roles;
        for change in changes(&wanted, &held).into_iter().filter(|change| *change != Modify::default()) {
            reply = service.send(Call::new(&call.method, &Modify { name: name.clone(), ..change })).await?;
        }
        Ok(reply)
    }
}

/// One call cannot both change a role and add or remove one. Roles are added first, so that the member always has one.
fn changes(wanted: &[MembershipRole], held: &[MembershipRole]) -> [Modify; 3] {
    let lacks = |roles: &[MembershipRole], role: &MembershipRole| roles.iter().all(|other| other.name != role.name);
    let expiry = |role: &MembershipRole| role.expiry_detail.and_then(|detail| detail.expire_time);
    let changed =
        wanted.iter().filter(|role| held.iter().any(|old| old.name == role.name && expiry(old) != expiry(role)));
    let update = |role: &MembershipRole| UpdateMembershipRolesParams {
        field_mask: Some(FieldMask { paths: vec!["expiry_detail.expire_time".into()] }),
        membership_role: Some(MembershipRole { restriction_evaluations: None, ..role.clone() }),
    };
    let added = wanted.iter().filter(|role| lacks(held, role));
    let removed = held.iter().filter(|role| lacks(wanted, role));
    [
        Modify { add_roles: added.cloned().collect(), ..Modify::default() },
        Modify { remove_roles: removed.map(|role| role.name().to_owned()).collect(), ..Modify::default() },
        Modify { update_roles_params: changed.map(update).collect(), ..Modify::default() },
    ]
}
