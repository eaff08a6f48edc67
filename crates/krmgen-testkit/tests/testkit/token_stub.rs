//! The token stub, against the library that the runtime uses.

use google_cloud_auth::credentials::user_account;
use krmgen_testkit::tls::TokenStub;

#[tokio::test]
async fn the_key_file_leads_to_the_token_after_one_lasting_failure() {
    let stub = TokenStub::start("sesame").await.unwrap();
    let key: serde_json::Value = serde_json::from_slice(&std::fs::read(stub.key_file()).unwrap()).unwrap();
    let credentials = || user_account::Builder::new(key.clone()).build_access_token_credentials().unwrap();
    stub.fail_once();
    assert!(!credentials().access_token().await.unwrap_err().is_transient());
    assert_eq!(credentials().access_token().await.unwrap().token, "sesame");
    assert_eq!(stub.requests(), 2);
}
