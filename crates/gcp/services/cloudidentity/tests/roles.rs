//! The calls that change a membership's roles. The mock takes only a whole list.

use std::sync::Mutex;
use std::task::{self, Poll, Waker};

use cloudidentity_service::membership;
use cloudidentity_service::pb::{
    ExpiryDetail, Membership, MembershipRole, MembershipsModifyMembershipRolesRequest as Modify,
};
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{Context, Verb};
use krmgen_kind::serde_json::Value;
use krmgen_kind::{Kind, async_trait};
use prost::Message;

/// A member and manager, who notes each change.
#[derive(Default)]
struct Member(Mutex<Vec<String>>);

#[async_trait]
impl Service for Member {
    async fn send(&self, call: Call) -> Result<Reply, CallError> {
        if call.method == "Modify" {
            let Modify { add_roles, remove_roles, update_roles_params, .. } = call.decode()?;
            let added = add_roles.iter().map(|role| format!("+{}", role.name()));
            let changed =
                update_roles_params.iter().flat_map(|it| &it.membership_role).map(|role| format!("~{}", role.name()));
            let removed = remove_roles.iter().map(|name| format!("-{name}"));
            self.0.lock().unwrap().push(added.chain(changed).chain(removed).collect());
        }
        let held = Membership { roles: vec![role("MEMBER"), role("MANAGER")], ..Default::default() };
        Ok(Reply { method: call.method, response: held.encode_to_vec() })
    }
}

fn role(name: &str) -> MembershipRole {
    MembershipRole { name: Some(name.into()), ..Default::default() }
}

fn changes_for(add_roles: Vec<MembershipRole>) -> Vec<String> {
    let (member, call) = (Member::default(), Call::new("Modify", &Modify { add_roles, ..Default::default() }));
    let (hooks, context) = (membership::KIND.hooks().unwrap(), Context::new(None, &Value::Null));
    let polled =
        hooks.send(context, Verb::Update, call, &member).as_mut().poll(&mut task::Context::from_waker(Waker::noop()));
    assert!(matches!(polled, Poll::Ready(Ok(_))));
    member.0.into_inner().unwrap()
}

#[test]
fn each_sort_of_change_has_a_call_of_its_own_and_additions_come_first() {
    let expiry_detail = Some(ExpiryDetail { expire_time: "2035-01-01T00:00:00Z".parse().ok() });
    let wanted = vec![MembershipRole { expiry_detail, ..role("MEMBER") }, role("OWNER")];
    assert_eq!(changes_for(wanted), ["+OWNER", "-MANAGER", "~MEMBER"]);
}

#[test]
fn roles_that_are_in_place_are_not_sent() {
    assert_eq!(changes_for(vec![role("MEMBER")]), ["-MANAGER"]);
    assert!(changes_for(vec![role("MANAGER"), role("MEMBER")]).is_empty());
}
