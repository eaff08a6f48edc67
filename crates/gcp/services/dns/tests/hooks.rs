//! What the hooks do about refusals and spellings that the mock does not have.

use std::sync::Mutex;
use std::task::{self, Poll, Waker};

use dns_service::{managed_zone, pb, policy, resource_record_set, response_policy};
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{Context, Verb};
use krmgen_kind::serde_json::Value;
use krmgen_kind::{Kind, async_trait};
use prost::Message;

/// Refuses the first call for `reason`, and notes each. Its zone is `a.`, and its policies have one network.
struct Dns {
    reason: &'static str,
    calls: Mutex<Vec<String>>,
}

#[async_trait]
impl Service for Dns {
    async fn send(&self, call: Call) -> Result<Reply, CallError> {
        let mut calls = self.calls.lock().unwrap();
        let method = call.method.rsplit('.').next().unwrap();
        let (note, response) = match method {
            _ if calls.is_empty() => {
                let mut error = CallError::new(Code::InvalidArgument, "No.");
                error.reason = Some(self.reason.into());
                (String::new(), Err(error))
            }
            "ListResourceRecordSets" => {
                (String::new(), Ok(page(call.decode::<pb::ListResourceRecordSetsRequest>()?.page_token())))
            }
            "GetResourceRecordSet" => {
                let is_apex = call.decode::<pb::GetResourceRecordSetRequest>()?.name == "a.";
                (String::new(), is_apex.then(Vec::new).ok_or(CallError::new(Code::NotFound, "")))
            }
            "DeleteResourceRecordSet" => {
                let request: pb::DeleteResourceRecordSetRequest = call.decode()?;
                (format!(" {} {}", request.name, request.r#type), Err(CallError::new(Code::NotFound, "")))
            }
            "GetPolicy" => {
                let policy = pb::Policy { networks: vec![pb::PolicyNetwork::default()], ..Default::default() };
                (String::new(), Ok(policy.encode_to_vec()))
            }
            "ReplacePolicy" => {
                let policy = call.decode::<pb::ReplacePolicyRequest>()?.policy_resource.unwrap();
                (format!(" {}", policy.networks.len()), Ok(Vec::new()))
            }
            "GetResponsePolicy" => {
                let networks = vec![pb::ResponsePolicyNetwork::default()];
                (String::new(), Ok(pb::ResponsePolicy { networks, ..Default::default() }.encode_to_vec()))
            }
            "ReplaceResponsePolicy" => {
                let policy = call.decode::<pb::ReplaceResponsePolicyRequest>()?.response_policy_resource.unwrap();
                (format!(" {}", policy.networks.len()), Ok(Vec::new()))
            }
            _ => (String::new(), Ok(Vec::new())),
        };
        calls.push(format!("{method}{note}"));
        Ok(Reply { method: call.method, response: response? })
    }
}

fn set(name: &str, record_type: &str, rrdatas: &[&str]) -> pb::ResourceRecordSet {
    let rrdatas = rrdatas.iter().map(|data| (*data).to_owned()).collect();
    pb::ResourceRecordSet { name: Some(name.into()), r#type: Some(record_type.into()), rrdatas, ..Default::default() }
}

fn page(token: &str) -> Vec<u8> {
    let (sets, next) = match token {
        "" => ([("a.", "NS"), ("b.a.", "NS"), ("a.", "A")].as_slice(), Some("more".into())),
        _ => ([("a.", "SOA"), ("b.a.", "DS")].as_slice(), None),
    };
    let rrsets = sets.iter().map(|(name, record_type)| set(name, record_type, &[])).collect();
    pb::ResourceRecordSetsListResponse { rrsets, next_page_token: next, kind: None }.encode_to_vec()
}

/// How a delete that is first refused ends, and the calls that it made.
fn delete(
    kind: &dyn Kind,
    request: Vec<u8>,
    reason: &'static str,
    force: bool,
) -> (Result<(), CallError>, Vec<String>) {
    let (dns, call) = (Dns { reason, calls: Mutex::default() }, Call::encoded("Delete", request));
    let (hooks, context) = (kind.hooks().unwrap(), Context::new(None, &Value::Null).forced(force));
    let polled =
        hooks.send(context, Verb::Delete, call, &dns).as_mut().poll(&mut task::Context::from_waker(Waker::noop()));
    let Poll::Ready(outcome) = polled else { panic!("nothing here waits") };
    (outcome.map(drop), dns.calls.into_inner().unwrap())
}

#[test]
fn a_zone_keeps_its_records_without_force_or_if_they_are_not_the_obstacle() {
    let (outcome, calls) = delete(&managed_zone::KIND, Vec::new(), "containerNotEmpty", false);
    assert!(outcome.unwrap_err().message.contains("force-destroy"));
    assert_eq!(calls, ["Delete"]);
    assert_eq!(delete(&managed_zone::KIND, Vec::new(), "invalid", true).1, ["Delete"]);
}

#[test]
fn with_force_all_records_go_but_those_that_the_zone_needs() {
    let (outcome, calls) = delete(&managed_zone::KIND, Vec::new(), "containerNotEmpty", true);
    assert_eq!(outcome, Ok(()));
    let records = ["a. A", "b.a. DS", "b.a. NS"].map(|set| format!("DeleteResourceRecordSet {set}"));
    assert_eq!(calls[3..], [&records[..], &["Delete".to_owned()]].concat());
}

#[test]
fn only_the_records_that_the_zone_needs_are_let_go_undeleted() {
    for (name, record_type, goes) in
        [("a.", "NS", true), ("a.", "SOA", true), ("a.", "A", false), ("b.a.", "NS", false)]
    {
        let request =
            pb::DeleteResourceRecordSetRequest { name: name.into(), r#type: record_type.into(), ..Default::default() };
        let (outcome, _) = delete(&resource_record_set::KIND, request.encode_to_vec(), "invalid", false);
        assert_eq!(outcome.is_ok(), goes, "{name} {record_type}");
    }
}

#[test]
fn a_policy_leaves_its_networks_before_it_goes() {
    let calls = |kind, reason| delete(kind, Vec::new(), reason, false).1;
    assert_eq!(calls(&policy::KIND, "inUse"), ["Delete", "GetPolicy", "ReplacePolicy 0", "Delete"]);
    let detached = ["Delete", "GetResponsePolicy", "ReplaceResponsePolicy 0", "Delete"];
    assert_eq!(calls(&response_policy::KIND, "inUse"), detached);
    assert_eq!(calls(&response_policy::KIND, "containerNotEmpty"), ["Delete"]);
}

#[test]
fn a_record_takes_the_spelling_of_the_service_only_if_that_means_the_same() {
    for (record_type, wanted, held, is_same) in [
        ("AAAA", "2001:DB8:0:0::1", "2001:db8::1", true),
        ("AAAA", "2001:db8::2", "2001:db8::1", false),
        ("MX", "10  Mail.a.", "10 mail.a.", true),
        ("TXT", "v=spf1 -all", r#""v=spf1" "-all""#, true),
        ("TXT", r#""v=spf1 -all""#, r#""v=spf1" "-all""#, false),
        ("TXT", r#""a\" \"b""#, r#""a\"" "\"b""#, false),
        ("TXT", "Token", r#""token""#, false),
    ] {
        let [desired, actual] = [wanted, held].map(|data| set("a.", record_type, &[data]).encode_to_vec());
        let hooks = resource_record_set::KIND.hooks().unwrap();
        let normal = hooks.normalize(Context::new(None, &Value::Null), &desired, Some(&actual)).unwrap();
        assert_eq!(normal, if is_same { actual } else { desired }, "{wanted}");
    }
}
