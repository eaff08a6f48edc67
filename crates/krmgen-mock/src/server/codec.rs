//! Unary gRPC calls whose messages stay encoded.

use std::pin::Pin;

use bytes::{Buf, BufMut, Bytes};
use hyper::body::Incoming;
use tonic::Status;
use tonic::body::Body;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::server::{Grpc, UnaryService};

pub async fn unary<Answer>(request: http::Request<Incoming>, answer: impl Fn(Bytes) -> Answer) -> http::Response<Body>
where
    Answer: Future<Output = Result<Vec<u8>, Status>> + Send + 'static,
{
    Grpc::new(Raw).unary(Handler(answer), request).await
}

struct Handler<F>(F);

impl<F: Fn(Bytes) -> Answer, Answer> UnaryService<Bytes> for Handler<F>
where
    Answer: Future<Output = Result<Vec<u8>, Status>> + Send + 'static,
{
    type Response = Vec<u8>;
    type Future = Pin<Box<dyn Future<Output = Result<tonic::Response<Vec<u8>>, Status>> + Send>>;

    fn call(&mut self, request: tonic::Request<Bytes>) -> Self::Future {
        let answer = self.0(request.into_inner());
        Box::pin(async { answer.await.map(tonic::Response::new) })
    }
}

struct Raw;

impl Codec for Raw {
    type Encode = Vec<u8>;
    type Decode = Bytes;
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
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
