//! Asks a running server for its descriptors, by gRPC reflection.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use prost::Message;
use prost_types::FileDescriptorProto;
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status};
use tonic_prost::ProstCodec;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;
use tonic_reflection::pb::v1::{ServerReflectionRequest, ServerReflectionResponse};

// The two versions differ only in their names.
const V1: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
const V1_ALPHA: &str = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

const TIMEOUT: Duration = Duration::from_secs(30);
/// One reply may hold a file with all that it imports.
const MAX_REPLY_BYTES: usize = 256 << 20;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not the URL of a server")]
    Url,
    #[error("cannot connect: {0}")]
    Connect(String),
    #[error("the server does not offer gRPC reflection")]
    NotOffered,
    #[error("the call failed with {0:?}: {1}")]
    Call(Code, String),
    #[error("the server's reply is not one of gRPC reflection")]
    Garbled,
    #[error("the server describes no service besides gRPC's own")]
    NoServices,
}

impl Error {
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Url => "write it as http://HOST:PORT, or as https://HOST:PORT for TLS",
            Self::Connect(_) => "check the address and the scheme; SSL_CERT_FILE can name a private CA",
            Self::Call(Code::Unauthenticated | Code::PermissionDenied, _) => {
                "krmgen sends no credentials: save a descriptor set with a client that does, and use --descriptor-set"
            }
            Self::Call(..) | Self::Garbled => {
                "check that this is the server's gRPC port, and whether it expects https://"
            }
            Self::NotOffered | Self::NoServices => {
                "turn on reflection for the API's services, or use --proto-path or --descriptor-set"
            }
        }
    }
}

/// What a server told of itself.
pub struct Reflected {
    /// An encoded `FileDescriptorSet`, in the order of the files' names.
    pub descriptor_set: Vec<u8>,
    /// The services that it lists and cannot describe.
    pub undescribed: Vec<String>,
}

/// A `FileDescriptorSet` whose files stay encoded, and so keep their custom options.
#[derive(Message)]
struct FileSet {
    #[prost(bytes = "vec", repeated, tag = 1)]
    files: Vec<Vec<u8>>,
}

pub async fn fetch(url: &str) -> Result<Reflected, Error> {
    let mut client = Client::connect(url).await?;
    let (mut files, mut undescribed) = (Files::default(), Vec::new());
    // Health, reflection and channelz are about the server, and no part of its API.
    for service in client.services().await?.into_iter().filter(|service| !service.starts_with("grpc.")) {
        let found = client.files(MessageRequest::FileContainingSymbol(service.clone())).await?;
        undescribed.extend(found.is_empty().then_some(service));
        files.add(found)?;
    }
    // An import that the server lacks may be one that krmgen declares. If not, compiling names it.
    while let Some(import) = files.imports.pop_first() {
        if files.asked.insert(import.clone()) && !files.encoded.contains_key(&import) {
            files.add(client.files(MessageRequest::FileByFilename(import)).await?)?;
        }
    }
    if files.encoded.is_empty() {
        return Err(Error::NoServices);
    }
    Ok(Reflected {
        descriptor_set: FileSet { files: files.encoded.into_values().collect() }.encode_to_vec(),
        undescribed,
    })
}

#[derive(Default)]
struct Files {
    encoded: BTreeMap<String, Vec<u8>>,
    /// Those that are still to be looked at.
    imports: BTreeSet<String>,
    asked: BTreeSet<String>,
}

impl Files {
    fn add(&mut self, found: Vec<Vec<u8>>) -> Result<(), Error> {
        for bytes in found {
            let file = FileDescriptorProto::decode(bytes.as_slice()).map_err(|_| Error::Garbled)?;
            self.encoded.insert(file.name().to_owned(), bytes);
            self.imports.extend(file.dependency);
        }
        Ok(())
    }
}

struct Client {
    grpc: Grpc<Channel>,
    path: &'static str,
}

impl Client {
    async fn connect(url: &str) -> Result<Self, Error> {
        let endpoint = Endpoint::from_shared(url.to_owned()).map_err(|_| Error::Url)?;
        let endpoint = match endpoint.uri().scheme_str() {
            Some("http") => endpoint,
            Some("https") => endpoint.tls_config(ClientTlsConfig::new().with_native_roots()).map_err(not_connected)?,
            _ => return Err(Error::Url),
        };
        let connected = tokio::time::timeout(TIMEOUT, endpoint.connect()).await.map_err(not_connected)?;
        let grpc = Grpc::new(connected.map_err(not_connected)?).max_decoding_message_size(MAX_REPLY_BYTES);
        Ok(Self { grpc, path: V1 })
    }

    /// Also settles which version of reflection the server speaks.
    async fn services(&mut self) -> Result<BTreeSet<String>, Error> {
        for path in [V1, V1_ALPHA] {
            self.path = path;
            match self.ask(MessageRequest::ListServices(String::new())).await {
                Ok(MessageResponse::ListServicesResponse(list)) => {
                    return Ok(list.service.into_iter().map(|service| service.name).collect());
                }
                Ok(_) => return Err(Error::Garbled),
                Err(Error::Call(Code::Unimplemented, _)) => {}
                Err(error) => return Err(error),
            }
        }
        Err(Error::NotOffered)
    }

    /// Encoded files. There are none if the server does not know what was asked for.
    async fn files(&mut self, question: MessageRequest) -> Result<Vec<Vec<u8>>, Error> {
        match self.ask(question).await {
            Ok(MessageResponse::FileDescriptorResponse(found)) => Ok(found.file_descriptor_proto),
            Ok(_) => Err(Error::Garbled),
            Err(Error::Call(Code::NotFound, _)) => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }

    /// Each question has a stream of its own, since some servers end the stream to say "not found".
    async fn ask(&mut self, question: MessageRequest) -> Result<MessageResponse, Error> {
        let request = Request::new(ServerReflectionRequest { host: String::new(), message_request: Some(question) });
        let call = async {
            self.grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
            let codec = ProstCodec::<_, ServerReflectionResponse>::default();
            let replies = self.grpc.server_streaming(request, PathAndQuery::from_static(self.path), codec).await?;
            replies.into_inner().message().await
        };
        let reply = tokio::time::timeout(TIMEOUT, call).await.unwrap_or(Err(Status::deadline_exceeded("no reply")));
        let reply = reply.map_err(|status| Error::Call(status.code(), status.message().to_owned()))?;
        match reply.and_then(|reply| reply.message_response).ok_or(Error::Garbled)? {
            MessageResponse::ErrorResponse(error) => Err(Error::Call(error.error_code.into(), error.error_message)),
            answer => Ok(answer),
        }
    }
}

/// The outer errors of a connection say only "transport error".
fn not_connected(error: impl std::error::Error + 'static) -> Error {
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    Error::Connect(causes.last().map(ToString::to_string).unwrap_or_default())
}
