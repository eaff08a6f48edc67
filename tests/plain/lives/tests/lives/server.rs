//! Serves an API over gRPC. It knows the protos, and nothing of what krmgen makes of them.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};

use prost::Message;
use prost_reflect::{
    DescriptorPool, DeserializeOptions, DynamicMessage, MessageDescriptor, MethodDescriptor, SerializeOptions,
};
use serde_json::Value;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::server::{Grpc, UnaryService};
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, body::Body};

use crate::store::{Call, Store, require};

/// Answers a method such as `Rooms/GetRoom`. Messages are JSON with the protos' own names, and with zeros spelt out.
pub type Api = fn(&mut Store, &str, &Value) -> Result<Value, Status>;

static PROTOS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let folders = ["../protos", "../../../protos"].map(|path| format!("{}/{path}", env!("CARGO_MANIFEST_DIR")));
    let files = std::fs::read_dir(&folders[0]).unwrap().map(|file| file.unwrap().file_name());
    protox::Compiler::new(&folders).unwrap().open_files(files).unwrap().descriptor_pool()
});

#[derive(Clone)]
pub struct Server {
    pub url: String,
    api: Api,
    store: Arc<Mutex<Store>>,
}

impl Server {
    pub fn start(api: Api) -> Self {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let server = Self { url: format!("http://{}", incoming.local_addr().unwrap()), api, store: Arc::default() };
        let shared = server.clone();
        let service = tower::service_fn(move |request| shared.clone().route(request));
        tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
        server
    }

    pub fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap()
    }

    async fn route(self, request: http::Request<Body>) -> Result<http::Response<Body>, Infallible> {
        let method = request.uri().path()[1..].split_once('/').and_then(|(service, name)| {
            PROTOS.get_service_by_name(service)?.methods().find(|method| method.name() == name)
        });
        Ok(match method {
            Some(method) => Grpc::new(Wire(method.input())).unary(Handler(self, method), request).await,
            None => Status::unimplemented(request.uri().path()).into_http(),
        })
    }
}

struct Handler(Server, MethodDescriptor);

impl UnaryService<DynamicMessage> for Handler {
    type Response = DynamicMessage;
    type Future = Ready<Result<Response<DynamicMessage>, Status>>;

    fn call(&mut self, request: Request<DynamicMessage>) -> Self::Future {
        let Self(server, method) = self;
        let name = format!("{}/{}", method.parent_service().name(), method.name());
        let spelling = SerializeOptions::new().use_proto_field_name(true).skip_default_fields(false);
        let is_known = require(!has_unknown_fields(request.get_ref()), "the protos lack a field of the request");
        let request = request.get_ref().serialize_with_options(serde_json::value::Serializer, &spelling);
        let mut store = server.store();
        let request = request.map_err(|error| Status::invalid_argument(error.to_string()));
        let reply = is_known.and(request).and_then(|request| (server.api)(&mut store, &name, &request));
        store.calls.push(Call { method: method.name().to_owned(), refusal: reply.as_ref().err().cloned() });
        // A row may hold what no read shows.
        let lenient = DeserializeOptions::new().deny_unknown_fields(false);
        let encode = |reply| DynamicMessage::deserialize_with_options(method.output(), reply, &lenient).unwrap();
        ready(reply.map(encode).map(Response::new))
    }
}

/// Decodes requests of this type, and encodes any reply.
#[derive(Clone)]
struct Wire(MessageDescriptor);

impl Codec for Wire {
    type Encode = DynamicMessage;
    type Decode = DynamicMessage;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        self.clone()
    }

    fn decoder(&mut self) -> Self {
        self.clone()
    }
}

impl Encoder for Wire {
    type Item = DynamicMessage;
    type Error = Status;

    fn encode(&mut self, reply: DynamicMessage, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        reply.encode(buffer).map_err(|error| Status::internal(error.to_string()))
    }
}

impl Decoder for Wire {
    type Item = DynamicMessage;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<DynamicMessage>, Status> {
        let request = DynamicMessage::decode(self.0.clone(), buffer);
        request.map(Some).map_err(|error| Status::invalid_argument(error.to_string()))
    }
}

/// The generator adds fields to a resource, such as a password. None may reach the service in that place.
fn has_unknown_fields(message: &DynamicMessage) -> bool {
    message.unknown_fields().next().is_some()
        || message.fields().any(|(_, value)| value.as_message().is_some_and(has_unknown_fields))
}
