//! The proto types that KRM shows without fields of their own.

use prost_reflect::{EnumDescriptor, Kind};

/// A scalar, an enum, or a well-known type that JSON has its own form for. A wrapper is the scalar that it wraps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Leaf {
    String,
    Bool,
    Int32,
    Int64,
    Uint32,
    Uint64,
    Float,
    Double,
    Bytes,
    /// Bytes as UTF-8.
    Text,
    Enum(EnumDescriptor),
    Timestamp,
    Duration,
    FieldMask,
    Struct,
    Value,
    ListValue,
}

/// What a [`Leaf`] is in JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonType {
    String,
    Boolean,
    Integer,
    /// An integer, or a string for one that is too large for the API server.
    Unsigned,
    Number,
    Any,
}

impl Leaf {
    pub fn of(kind: &Kind) -> Option<Self> {
        Some(match kind {
            Kind::String => Self::String,
            Kind::Bool => Self::Bool,
            Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => Self::Int32,
            Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => Self::Int64,
            Kind::Uint32 | Kind::Fixed32 => Self::Uint32,
            Kind::Uint64 | Kind::Fixed64 => Self::Uint64,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::Bytes => Self::Bytes,
            Kind::Enum(descriptor) => Self::Enum(descriptor.clone()),
            Kind::Message(message) => match message.full_name().strip_prefix("google.protobuf.")? {
                "Timestamp" => Self::Timestamp,
                "Duration" => Self::Duration,
                "FieldMask" => Self::FieldMask,
                "Struct" => Self::Struct,
                "Value" => Self::Value,
                "ListValue" => Self::ListValue,
                _ if message.parent_file().name() == "google/protobuf/wrappers.proto" => {
                    Self::of(&message.get_field(1)?.kind())?
                }
                _ => return None,
            },
        })
    }

    pub fn json_type(&self) -> JsonType {
        match self {
            Self::Bool => JsonType::Boolean,
            Self::Int32 | Self::Int64 | Self::Uint32 => JsonType::Integer,
            Self::Uint64 => JsonType::Unsigned,
            Self::Float | Self::Double => JsonType::Number,
            Self::Struct | Self::Value | Self::ListValue => JsonType::Any,
            _ => JsonType::String,
        }
    }
}
