//! The HTTP reply to a call.

use std::io;
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, stream};
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderName, HeaderValue, StatusCode};
use http_body_util::{Full, StreamBody};
use hyper::body::Frame;
use prost_reflect::{DescriptorPool, DynamicMessage, SerializeOptions};
use prost_types::Any;
use serde_json::{Value, json};
use tonic::Status;
use tonic::body::Body;

use super::error;
use crate::HttpReply;
use crate::response::{Operation, Response};

/// How long the first half of a truncated body has to leave. A break discards whatever has not.
const BEFORE_BREAK: Duration = Duration::from_millis(50);

/// How the client and the method's rule want a reply written.
#[derive(Default)]
pub struct Format {
    pub enum_numbers: bool,
    /// The JSON name of the one field that is the body.
    pub only_field: Option<String>,
}

pub fn reply(outcome: Result<Response, Status>, format: &Format, spoilt: Option<HttpReply>) -> http::Response<Body> {
    let (status, json) = match outcome.and_then(|response| format.response(&response)) {
        Ok(json) => (StatusCode::OK, json),
        Err(status) => (error::http_status(status.code()), error::body(&status)),
    };
    let spoilt = spoilt.unwrap_or_default();
    let mut body = spoilt.body.unwrap_or_else(|| json.to_string()).into_bytes();
    body.resize(body.len().max(spoilt.pad_to.unwrap_or_default()), b' ');
    let length = body.len();

    let mut reply =
        http::Response::new(if spoilt.truncate { half(body) } else { Body::new(Full::<Bytes>::from(body)) });
    *reply.status_mut() = spoilt.status.and_then(|status| status.try_into().ok()).unwrap_or(status);
    let headers = reply.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json; charset=UTF-8"));
    headers.insert(CONTENT_LENGTH, length.into());
    for (name, value) in spoilt.headers {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            headers.insert(name, value);
        }
    }
    reply
}

fn half(mut body: Vec<u8>) -> Body {
    body.truncate(body.len() / 2);
    let break_off = async {
        tokio::time::sleep(BEFORE_BREAK).await;
        Err(io::Error::from(io::ErrorKind::ConnectionAborted))
    };
    Body::new(StreamBody::new(stream::iter([Ok(Frame::data(Bytes::from(body)))]).chain(stream::once(break_off))))
}

impl Format {
    fn response(&self, response: &Response) -> Result<Value, Status> {
        let json = match response {
            Response::Message(message) => self.message(message)?,
            Response::Operation(operation, pool) => self.operation(operation, pool)?,
        };
        Ok(match &self.only_field {
            Some(field) => json.get(field).cloned().unwrap_or_else(|| json!({})),
            None => json,
        })
    }

    fn message(&self, message: &DynamicMessage) -> Result<Value, Status> {
        let options = SerializeOptions::new().use_enum_numbers(self.enum_numbers);
        let json = message.serialize_with_options(serde_json::value::Serializer, &options);
        json.map_err(|error| Status::internal(format!("the reply has no JSON form: {error}")))
    }

    fn operation(&self, operation: &Operation, pool: &DescriptorPool) -> Result<Value, Status> {
        let mut json = json!({"name": operation.name});
        if operation.done {
            json["done"] = true.into();
        }
        if let Some(status) = &operation.error {
            json["error"] = error::status_json(status);
        }
        for (key, any) in [("metadata", &operation.metadata), ("response", &operation.response)] {
            if let Some(any) = any {
                json[key] = self.any(any, pool)?;
            }
        }
        Ok(json)
    }

    /// Of a type that the descriptors lack, the mock has filled no field.
    fn any(&self, any: &Any, pool: &DescriptorPool) -> Result<Value, Status> {
        let descriptor = any.type_url.rsplit('/').next().and_then(|name| pool.get_message_by_name(name));
        let message = descriptor.and_then(|descriptor| DynamicMessage::decode(descriptor, any.value.as_slice()).ok());
        let mut json = match message.map(|message| self.message(&message)).transpose()? {
            Some(object @ Value::Object(_)) => object,
            Some(other) => json!({ "value": other }),
            None => json!({}),
        };
        json["@type"] = any.type_url.as_str().into();
        Ok(json)
    }
}
