//! A gRPC client that speaks proto JSON.

use bytes::{Buf, BufMut};
use krmgen_mock::{Api, Mock, Options};
use prost::Message;
use prost_reflect::{DynamicMessage, MethodDescriptor};
use serde_json::{Value, json};
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::apis::{POOL, library};

pub const ROUTING: &str = "x-goog-request-params";
pub const DUNE: &str = "shelves/sf/books/dune";

pub fn descriptor(method: &str) -> MethodDescriptor {
    POOL.services().find_map(|service| service.methods().find(|candidate| candidate.name() == method)).unwrap()
}

pub async fn start(apis: Vec<Api>, options: Options) -> (Mock, Client) {
    let mock = Mock::start(apis, options).await.unwrap();
    let client = Client(Endpoint::from_shared(mock.url()).unwrap().connect_lazy());
    (mock, client)
}

pub async fn start_library() -> (Mock, Client) {
    start(library(), Options::default()).await
}

#[derive(Clone)]
pub struct Client(pub Channel);

impl Client {
    pub async fn raw(
        &self,
        method: &str,
        message: Vec<u8>,
        headers: &[(&'static str, &str)],
    ) -> Result<Vec<u8>, Status> {
        let mut request = tonic::Request::new(message);
        for (name, value) in headers {
            request.metadata_mut().insert(*name, value.parse().unwrap());
        }
        let path = format!("/{}/{method}", descriptor(method).parent_service().full_name());
        let mut grpc = tonic::client::Grpc::new(self.0.clone());
        grpc.ready().await.map_err(|error| Status::unavailable(error.to_string()))?;
        Ok(grpc.unary(request, path.parse().unwrap(), Raw).await?.into_inner())
    }

    pub async fn send(&self, method: &str, request: Value, headers: &[(&'static str, &str)]) -> Result<Value, Status> {
        let request = DynamicMessage::deserialize(descriptor(method).input(), request).unwrap();
        let reply = self.raw(method, request.encode_to_vec(), headers).await?;
        Ok(serde_json::to_value(DynamicMessage::decode(descriptor(method).output(), reply.as_slice()).unwrap())
            .unwrap())
    }

    /// Sends the routing header that the library's methods want.
    pub async fn call(&self, method: &str, request: Value) -> Result<Value, Status> {
        let pair =
            |key: &str| Some(format!("{key}={}", request.pointer(&format!("/{}", key.replace('.', "/")))?.as_str()?));
        let routing = ["name", "parent", "book.name", "shelf.name"].into_iter().find_map(pair).unwrap_or_default();
        self.send(method, request, &[(ROUTING, &routing)]).await
    }

    pub async fn ok(&self, method: &str, request: Value) -> Value {
        self.call(method, request).await.unwrap()
    }

    pub async fn code(&self, method: &str, request: Value) -> Code {
        self.call(method, request).await.map_or_else(|status| status.code(), |_| Code::Ok)
    }

    /// The fields that an INVALID_ARGUMENT error objects to.
    pub async fn violations(&self, method: &str, request: Value) -> Vec<String> {
        let status = self.call(method, request).await.unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument, "{status}");
        status
            .get_details_bad_request()
            .unwrap()
            .field_violations
            .into_iter()
            .map(|violation| violation.field)
            .collect()
    }

    pub async fn create_book(&self, id: &str) -> Result<Value, Status> {
        self.call("CreateBook", json!({"parent": "shelves/sf", "bookId": id, "book": {"displayName": id}})).await
    }

    pub async fn create_shelf(&self) -> Value {
        self.ok("CreateShelf", json!({"shelfId": "sf", "shelf": {"theme": "space"}})).await
    }

    pub async fn poll(&self, operation: &Value) -> Result<Value, Status> {
        self.call("GetOperation", json!({"name": operation["name"]})).await
    }
}

pub struct Raw;

impl Codec for Raw {
    type Encode = Vec<u8>;
    type Decode = Vec<u8>;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Raw {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, message: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&message);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = Vec<u8>;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Vec<u8>>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining()).to_vec()))
    }
}
