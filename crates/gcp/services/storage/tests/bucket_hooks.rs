//! The calls that StorageBucket's hook adds. The mock has no objects, and locks a policy whenever it is asked to.

use std::sync::Mutex;
use std::task::{self, Poll, Waker};

use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{Context, Verb};
use krmgen_kind::{Kind, NamePattern, async_trait};
use prost::Message;
use storage_service::{bucket, pb};

/// A bucket with two pages of objects, and a retention policy that is not locked. It notes each call.
#[derive(Default)]
struct Bucket {
    calls: Mutex<Vec<String>>,
    /// What deleting the object `b` fails with.
    failure: Option<Code>,
}

#[async_trait]
impl Service for Bucket {
    async fn send(&self, call: Call) -> Result<Reply, CallError> {
        let mut calls = self.calls.lock().unwrap();
        let method = call.method.rsplit('.').next().unwrap();
        let (note, response) = match method {
            "DeleteBucket" if calls.is_empty() => {
                (String::new(), Err(CallError::new(Code::Aborted, "It is not empty.")))
            }
            "ListObjects" => {
                let request: pb::ListObjectsRequest = call.decode()?;
                (format!(" {} versions={}", request.bucket, request.versions()), Ok(page(request.page_token())))
            }
            "DeleteObject" => {
                let request: pb::DeleteObjectRequest = call.decode()?;
                let failure = self.failure.filter(|_| request.object == "b").map(|code| CallError::new(code, "no"));
                (format!(" {}#{}", request.object, request.generation()), failure.map_or(Ok(Vec::new()), Err))
            }
            "LockRetentionPolicy" => {
                let request: pb::LockRetentionPolicyRequest = call.decode()?;
                (format!(" {}@{}", request.bucket, request.if_metageneration_match()), Ok(Vec::new()))
            }
            _ => {
                let retention_policy = Some(pb::BucketRetentionPolicy::default());
                let bucket = pb::Bucket { metageneration: Some(7), retention_policy, ..Default::default() };
                (String::new(), Ok(bucket.encode_to_vec()))
            }
        };
        calls.push(format!("{method}{note}"));
        Ok(Reply { method: call.method, response: response? })
    }
}

fn page(token: &str) -> Vec<u8> {
    let (objects, next) =
        if token.is_empty() { (vec![("a", 1), ("a", 2)], Some("more")) } else { (vec![("b", 3)], None) };
    let object = |(name, generation): (&str, i64)| pb::Object {
        name: Some(name.into()),
        generation: Some(generation),
        ..Default::default()
    };
    let items = objects.into_iter().map(object).collect();
    pb::Objects { items, next_page_token: next.map(Into::into), ..Default::default() }.encode_to_vec()
}

/// How a write of the bucket `books` ends, and the calls that it made.
fn send(bucket: Bucket, verb: Verb, spec: &str, force_destroy: bool) -> (Result<(), CallError>, Vec<String>) {
    let pattern: NamePattern = "projects/{project}/buckets/{bucket}".parse().unwrap();
    let (name, spec) = (pattern.parse("projects/p/buckets/books").unwrap(), spec.parse().unwrap());
    let context = Context::new(Some(&name), &spec).forced(force_destroy);
    let call = Call::encoded(&format!("{verb:?}Bucket"), Vec::new());
    let hooks = bucket::KIND.hooks().unwrap();
    let polled = hooks.send(context, verb, call, &bucket).as_mut().poll(&mut task::Context::from_waker(Waker::noop()));
    let Poll::Ready(outcome) = polled else { panic!("nothing here waits") };
    (outcome.map(drop), bucket.calls.into_inner().unwrap())
}

#[test]
fn without_force_no_object_is_touched() {
    let (outcome, calls) = send(Bucket::default(), Verb::Delete, "{}", false);
    assert_eq!(outcome.unwrap_err().code, Code::FailedPrecondition);
    assert_eq!(calls, ["DeleteBucket"]);
}

#[test]
fn with_force_every_generation_goes_and_then_the_bucket() {
    let list = "ListObjects books versions=true";
    let all = ["DeleteBucket", list, "DeleteObject a#1", "DeleteObject a#2", list, "DeleteObject b#3", "DeleteBucket"];
    for failure in [None, Some(Code::NotFound)] {
        let (outcome, calls) = send(Bucket { failure, ..Bucket::default() }, Verb::Delete, "{}", true);
        assert_eq!(outcome, Ok(()));
        assert_eq!(calls, all);
    }
    let held = Bucket { failure: Some(Code::PermissionDenied), ..Bucket::default() };
    let (outcome, calls) = send(held, Verb::Delete, "{}", true);
    assert_eq!(outcome.unwrap_err().code, Code::PermissionDenied);
    assert_eq!(calls, all[..all.len() - 1]);
}

#[test]
fn a_retention_policy_is_locked_only_if_the_spec_says_so() {
    let calls = |verb, is_locked: bool| {
        send(Bucket::default(), verb, &format!(r#"{{"retentionPolicy": {{"isLocked": {is_locked}}}}}"#), false).1
    };
    assert_eq!(calls(Verb::Create, true), ["CreateBucket", "LockRetentionPolicy books@7"]);
    assert_eq!(calls(Verb::Update, true), ["UpdateBucket", "LockRetentionPolicy books@7"]);
    assert_eq!(calls(Verb::Update, false), ["UpdateBucket"]);
    assert_eq!(calls(Verb::Get, true), ["GetBucket"]);
}
