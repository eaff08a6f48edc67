//! Injected faults.

use std::time::Duration;

use krmgen_mock::{Code as Injected, Fault, Faults, RateLimit};
use serde_json::{Value, json};
use tonic::Code;
use tonic_types::StatusExt;

use crate::client::{DUNE, start_library};

const FOR_EVER: Duration = Duration::from_hours(3);

#[tokio::test]
async fn a_code_strikes_the_matching_calls_that_skip_and_count_pick() {
    let (mock, client) = start_library().await;
    let name = Some("shelves/*/books/d*".to_owned());
    mock.set_faults([Fault { name, skip: 1, count: Some(2), code: Some(Injected::Internal), ..Fault::on("Get*") }])
        .unwrap();
    let mut failed = Vec::new();
    for id in ["dune", "emma", "dune", "dracula", "dune"] {
        failed.push(client.code("GetBook", json!({"name": format!("shelves/sf/books/{id}")})).await == Code::Internal);
    }
    assert_eq!(failed, [false, false, true, true, false]);
    assert_eq!(mock.calls().iter().map(|call| call.faulted).collect::<Vec<_>>(), failed);
}

#[tokio::test]
async fn a_seed_gives_each_resource_the_same_luck_whatever_else_is_called() {
    let mut runs = Vec::new();
    for (seed, noisy) in [(1, false), (1, true), (2, false)] {
        let (mock, client) = start_library().await;
        let fault = Fault { probability: Some(0.25), code: Some(Injected::Unavailable), ..Fault::default() };
        mock.set_faults(Faults { seed, faults: vec![fault] }).unwrap();
        let mut failed = Vec::new();
        for _ in 0..40 {
            if noisy {
                client.code("GetBook", json!({"name": "shelves/sf/books/emma"})).await;
            }
            failed.push(client.code("GetBook", json!({"name": DUNE})).await == Code::Unavailable);
        }
        assert!((3..20).contains(&failed.iter().filter(|failed| **failed).count()));
        runs.push(failed);
    }
    assert_eq!(runs[0], runs[1]);
    assert_ne!(runs[0], runs[2]);
}

#[tokio::test]
async fn an_error_may_carry_a_retry_hint_and_come_after_the_commit() {
    let (mock, client) = start_library().await;
    for after_commit in [false, true] {
        let (code, retry_after) = (Some(Injected::ResourceExhausted), Some(Duration::from_secs(7)));
        mock.set_faults([Fault { code, retry_after, after_commit, ..Fault::once("CreateBook") }]).unwrap();
        let status = client.create_book("dune").await.unwrap_err();
        assert_eq!(status.code(), Code::ResourceExhausted);
        assert_eq!(status.get_details_retry_info().unwrap().retry_delay, retry_after);
        assert_eq!(mock.resource(DUNE).is_some(), after_commit);
    }
}

#[tokio::test]
async fn calls_over_a_rate_limit_are_refused_as_too_quick() {
    let (mock, client) = start_library().await;
    for retry_after in [None, Some(Duration::from_secs(7))] {
        let rate_limit = Some(RateLimit { calls: 2, per: FOR_EVER });
        mock.set_faults([Fault { rate_limit, retry_after, ..Fault::default() }]).unwrap();
        for _ in 0..2 {
            assert_eq!(client.code("GetBook", json!({"name": DUNE})).await, Code::NotFound);
        }
        let status = client.create_book("dune").await.unwrap_err();
        assert_eq!(status.code(), Code::ResourceExhausted);
        assert_eq!(status.get_details_error_info().unwrap().reason, "RATE_LIMIT_EXCEEDED");
        assert_eq!(status.get_details_retry_info().and_then(|info| info.retry_delay), retry_after);
    }
    assert_eq!(mock.resource(DUNE), None);
}

#[tokio::test]
async fn a_dropped_connection_loses_the_reply() {
    let (mock, client) = start_library().await;
    mock.set_faults([Fault { drop_connection: true, after_commit: true, ..Fault::once("CreateBook") }]).unwrap();
    let status = client.create_book("dune").await.unwrap_err();
    assert!(std::error::Error::source(&status).is_some(), "{status} is not from the transport");
    assert_eq!(mock.names(), [DUNE]);
}

#[tokio::test]
async fn a_hung_or_delayed_call_holds_up_no_other() {
    let hang = Fault { hang: true, ..Fault::once("CreateBook") };
    let delay = Fault { delay: Some(FOR_EVER), after_commit: true, ..Fault::once("CreateBook") };
    for (fault, code) in [(hang, Code::NotFound), (delay, Code::Ok)] {
        let (mock, client) = start_library().await;
        mock.set_faults([fault]).unwrap();
        let stuck = client.clone();
        let stuck = tokio::spawn(async move { stuck.create_book("dune").await });
        mock.wait_for(|calls| calls.len() == 1).await.unwrap();
        assert_eq!(client.code("GetBook", json!({"name": DUNE})).await, code);
        assert!(!stuck.is_finished());
        drop(mock);
        assert!(stuck.await.unwrap().is_err());
    }
}

#[tokio::test]
async fn a_failed_operation_changes_nothing() {
    let (mock, client) = start_library().await;
    let message = Some("out of wood".to_owned());
    mock.set_faults([Fault { operation_code: Some(Injected::Internal), message, ..Fault::on("CreateShelf") }]).unwrap();
    let finished = client.poll(&client.create_shelf().await).await.unwrap();
    assert_eq!(finished["error"], json!({"code": 13, "message": "out of wood"}));
    assert!(mock.names().is_empty());
}

#[tokio::test]
async fn an_operation_may_be_slow() {
    let polls = Fault { operation_polls: Some(2), ..Fault::on("CreateShelf") };
    let duration = Fault { operation_duration: Some(FOR_EVER), ..Fault::on("CreateShelf") };
    for (fault, expected) in [(polls, [false, false, true]), (duration, [false; 3])] {
        let (mock, client) = start_library().await;
        mock.set_faults([fault]).unwrap();
        let operation = client.create_shelf().await;
        for done in expected {
            assert_eq!(client.poll(&operation).await.unwrap()["done"] == true, done);
        }
        mock.release_operations();
        assert_eq!(client.poll(&operation).await.unwrap()["done"], true);
    }
}

#[tokio::test]
async fn an_expired_operation_has_done_its_work() {
    let (mock, client) = start_library().await;
    mock.set_faults([Fault { operation_expired: true, ..Fault::on("CreateShelf") }]).unwrap();
    assert_eq!(client.poll(&client.create_shelf().await).await.unwrap_err().code(), Code::NotFound);
    assert_eq!(mock.resource("shelves/sf").unwrap()["state"], "ACTIVE");
}

#[tokio::test]
async fn reads_may_miss_a_new_resource() {
    let (mock, client) = start_library().await;
    mock.set_faults([Fault { stale_reads: Some(2), ..Fault::on("CreateBook") }]).unwrap();
    client.create_book("dune").await.unwrap();
    assert_eq!(client.ok("ListBooks", json!({"parent": "shelves/sf"})).await, json!({}));
    assert_eq!(client.code("GetBook", json!({"name": DUNE})).await, Code::NotFound);
    assert_eq!(client.code("GetBook", json!({"name": DUNE})).await, Code::Ok);
}

#[tokio::test]
async fn pages_may_be_small_and_empty() {
    let (mock, client) = start_library().await;
    client.create_book("dune").await.unwrap();
    client.create_book("emma").await.unwrap();
    mock.set_faults([Fault { page_size: Some(1), empty_pages: true, ..Fault::on("ListBooks") }]).unwrap();
    let mut page = json!({"nextPageToken": ""});
    for size in [0, 1, 0, 1] {
        let token = page["nextPageToken"].as_str().unwrap();
        page = client.ok("ListBooks", json!({"parent": "shelves/sf", "pageToken": token})).await;
        assert_eq!(page["books"].as_array().map_or(0, Vec::len), size);
    }
    assert_eq!(page["nextPageToken"], Value::Null);
}

#[tokio::test]
async fn the_service_may_rewrite_or_ignore_a_field() {
    let (mock, client) = start_library().await;
    client.create_book("dune").await.unwrap();
    let rewrite = [("lending.period".to_owned(), json!("5s"))].into();
    mock.set_faults([Fault { rewrite, ignore: vec!["display_name".into()], ..Fault::on("UpdateBook") }]).unwrap();
    let book = json!({"name": DUNE, "displayName": "new", "lending": {"period": "60s", "renewals": 3}});
    let book = client.ok("UpdateBook", json!({"book": book, "updateMask": "displayName,lending"})).await;
    assert_eq!((&book["displayName"], &book["lending"]), (&json!("dune"), &json!({"period": "5s", "renewals": 3})));
}

#[tokio::test]
async fn a_misspelt_method_is_refused() {
    let (mock, _) = start_library().await;
    let message = mock.set_faults([Fault::on("CreatBook")]).unwrap_err().to_string();
    assert!(message.ends_with("which the mock does not serve; use a name such as CreateBook"), "{message}");
}
