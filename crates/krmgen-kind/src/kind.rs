//! What a generated module hands to the runtime.

use prost::Message;
use prost_reflect::DescriptorPool;
use serde_json::Value;

use crate::fuzzer::Fuzzer;
use crate::hooks::ErasedHooks;
use crate::json::Json;
use crate::scope::{FieldError, Scope};

/// One generated kind. The runtime is not generic over it: messages cross this boundary encoded.
pub trait Kind: Send + Sync {
    /// How Kubernetes knows the kind.
    fn names(&self) -> Names;
    /// The kind's `krmgen_definition::Definition`, as JSON.
    fn definition(&self) -> &'static str;
    /// An encoded `FileDescriptorSet`, less the `google/protobuf` files. The kinds of a service share one.
    fn descriptors(&self) -> &'static [u8];
    /// The mapper of one half of the object.
    fn mapper(&self, part: Part) -> &dyn Mapper;
    /// What each proto field is for.
    fn fuzzer(&self) -> Fuzzer;
    /// The hand-written behaviour, if any.
    fn hooks(&self) -> Option<&'static dyn ErasedHooks> {
        None
    }
}

/// How Kubernetes knows a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Names {
    /// The API group, such as `library.example.com`.
    pub group: &'static str,
    /// The storage version.
    pub version: &'static str,
    /// Such as `LibraryBook`.
    pub kind: &'static str,
    /// The name in URLs and roles, such as `librarybooks`.
    pub plural: &'static str,
}

/// A half of a Kubernetes object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// What the user asks for, under `spec`.
    Spec,
    /// The fields of `status` that come from the resource: not conditions, `observedGeneration` or `externalRef`.
    Status,
}

impl Part {
    /// The key of this half in an object.
    pub fn key(self) -> &'static str {
        match self {
            Self::Spec => "spec",
            Self::Status => "status",
        }
    }
}

/// Maps a half of an object to the encoded resource message, and back.
///
/// References must be resolved to `{external}` first, and secrets to `{value}`. Mapping back gives those same forms,
/// so whoever shows the result redacts the secrets.
pub trait Mapper: Send + Sync {
    /// Gives the encoded resource, or every mistake in `json`.
    fn to_proto(&self, pool: &DescriptorPool, json: &Value) -> Result<Vec<u8>, Vec<FieldError>>;
    /// Gives this half of the object, from the encoded resource.
    fn to_json(&self, pool: &DescriptorPool, resource: &[u8]) -> Result<Value, Vec<FieldError>>;
}

/// A [`Mapper`] made of two typed functions.
pub struct TypedMapper<Krm, Proto> {
    /// The half that it maps. Its key starts the path of each mistake.
    pub part: Part,
    /// Fills the resource in from that half.
    pub to_proto: fn(&Scope<'_>, &Krm, &mut Proto),
    /// Makes that half from the resource.
    pub from_proto: fn(&Scope<'_>, &Proto) -> Krm,
}

impl<Krm: Json, Proto: Message + Default> Mapper for TypedMapper<Krm, Proto> {
    fn to_proto(&self, pool: &DescriptorPool, json: &Value) -> Result<Vec<u8>, Vec<FieldError>> {
        let mut proto = Proto::default();
        Scope::run(pool, self.part.key(), &mut |scope| (self.to_proto)(scope, &Krm::read(scope, json), &mut proto))?;
        Ok(proto.encode_to_vec())
    }

    fn to_json(&self, pool: &DescriptorPool, resource: &[u8]) -> Result<Value, Vec<FieldError>> {
        let mut json = Value::Null;
        Scope::run(pool, self.part.key(), &mut |scope| match Proto::decode(resource) {
            Ok(proto) => json = (self.from_proto)(scope, &proto).write(),
            Err(error) => scope.fail(&format!("the service's reply does not decode: {error}")),
        })?;
        Ok(json)
    }
}
