//! See journals/kms.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{self, CryptoKeyVersionCryptoKeyVersionState as State};

const KMS: &str = "google.cloud.kms.v1.KeyManagementService";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::CryptoKey;

    /// The rotation is stopped first, so that no version is made after they have been listed.
    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        let reply = service.send(call).await?;
        if let (Verb::Delete, Some(key)) = (verb, context.name) {
            destroy_versions(key.as_str(), service).await?;
        }
        Ok(reply)
    }
}

async fn destroy_versions(key: &str, service: &dyn Service) -> Result<(), CallError> {
    let mut list = pb::ListCryptoKeyVersionsRequest { parent: key.to_owned(), ..Default::default() };
    loop {
        let page: pb::ListCryptoKeyVersionsResponse =
            service.send(Call::new(&format!("{KMS}.ListCryptoKeyVersions"), &list)).await?.decode()?;
        for version in page.crypto_key_versions {
            if matches!(version.state(), State::Enabled | State::Disabled) {
                let request = pb::DestroyCryptoKeyVersionRequest { name: version.name };
                service.send(Call::new(&format!("{KMS}.DestroyCryptoKeyVersion"), &request)).await?;
            }
        }
        if page.next_page_token.is_empty() {
            return Ok(());
        }
        list.page_token = page.next_page_token;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::task::{self, Poll, Waker};

    use prost::Message;

    use super::*;

    /// A key with two pages of versions. It notes those that are destroyed.
    #[derive(Default)]
    struct Key(Mutex<Vec<String>>);

    #[async_trait]
    impl Service for Key {
        async fn send(&self, call: Call) -> Result<Reply, CallError> {
            if call.method.ends_with(".DestroyCryptoKeyVersion") {
                self.0.lock().unwrap().push(call.decode::<pb::DestroyCryptoKeyVersionRequest>()?.name);
                return Ok(Reply { method: call.method, response: Vec::new() });
            }
            let (versions, next) = match call.decode::<pb::ListCryptoKeyVersionsRequest>()?.page_token.as_str() {
                "" => ([("1", State::Destroyed), ("2", State::Disabled)], "more"),
                _ => ([("3", State::DestroyScheduled), ("4", State::Enabled)], ""),
            };
            let version = |(name, state): (&str, State)| pb::CryptoKeyVersion {
                name: name.into(),
                state: state.into(),
                ..Default::default()
            };
            let page = pb::ListCryptoKeyVersionsResponse {
                crypto_key_versions: versions.map(version).into(),
                next_page_token: next.into(),
                ..Default::default()
            };
            Ok(Reply { method: call.method, response: page.encode_to_vec() })
        }
    }

    #[test]
    fn each_version_that_still_has_its_material_is_destroyed() {
        let key = Key::default();
        let done = std::pin::pin!(destroy_versions("key", &key)).poll(&mut task::Context::from_waker(Waker::noop()));
        assert_eq!(done, Poll::Ready(Ok(())));
        assert_eq!(*key.0.lock().unwrap(), ["2", "4"]);
    }
}
