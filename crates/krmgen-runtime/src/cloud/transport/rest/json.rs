//! Proto JSON that loses nothing. A service is often newer than our protos, and a PUT erases what it leaves out.
//!
//! The members that a message does not declare ride along in one unknown field, as unknown fields do over gRPC.

use prost::Message;
use prost::encoding::{WireType, decode_key, decode_varint, encode_key, encode_varint};
use prost_reflect::{
    DescriptorPool, DynamicMessage, FieldDescriptor, Kind, MapKey, MessageDescriptor, ReflectMessage, Value,
};
use prost_types::{Any, FieldMask};
use serde_json::{Map, Value as Json};

use crate::message::{self, element_kind, is_opaque, key_text};

/// Protobuf reserves this number, so no message declares it.
const EXTRA: u32 = 19_999;
const ANY: &str = "google.protobuf.Any";
const FIELD_MASK: &str = "google.protobuf.FieldMask";
const TYPE: &str = "@type";

pub type Members = Map<String, Json>;

/// A value that its field cannot hold. The value is not shown, since it may be a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} is not of the type that the protos declare", if .path.is_empty() { "it" } else { .path })]
pub struct Misfit {
    path: String,
}

impl Misfit {
    const HERE: Self = Self { path: String::new() };

    fn under(self, name: &str) -> Self {
        Self { path: message::join(name, &self.path) }
    }
}

pub fn decode(descriptor: &MessageDescriptor, json: Json) -> Result<DynamicMessage, Misfit> {
    let mut message = DynamicMessage::new(descriptor.clone());
    let well_known = match (descriptor.full_name(), json) {
        (ANY, Json::Object(members)) => decode_any(descriptor.parent_pool(), members)?.encode_to_vec(),
        (FIELD_MASK, Json::String(paths)) => decode_mask(&paths).encode_to_vec(),
        (_, json) if is_opaque(descriptor) => {
            return DynamicMessage::deserialize(descriptor.clone(), json).map_err(|_| Misfit::HERE);
        }
        (_, Json::Object(members)) => return decode_members(message, members),
        _ => return Err(Misfit::HERE),
    };
    message.merge(well_known.as_slice()).map_err(|_| Misfit::HERE)?;
    Ok(message)
}

fn decode_members(mut message: DynamicMessage, members: Members) -> Result<DynamicMessage, Misfit> {
    let (descriptor, mut extra) = (message.descriptor(), Members::new());
    for (name, json) in members {
        match descriptor.get_field_by_json_name(&name).or_else(|| descriptor.get_field_by_name(&name)) {
            None => drop(extra.insert(name, json)),
            Some(field) if json.is_null() && !holds_null(&field) => {}
            Some(field) => {
                let value = decode_field(&field, json).map_err(|misfit| misfit.under(&name))?;
                message.try_set_field(&field, value).map_err(|_| Misfit { path: name })?;
            }
        }
    }
    add_extra(&mut message, extra);
    Ok(message)
}

fn holds_null(field: &FieldDescriptor) -> bool {
    match field.kind() {
        _ if field.is_list() => false,
        Kind::Message(message) => message.full_name() == "google.protobuf.Value",
        Kind::Enum(values) => values.full_name() == "google.protobuf.NullValue",
        _ => false,
    }
}

fn decode_field(field: &FieldDescriptor, json: Json) -> Result<Value, Misfit> {
    let kind = element_kind(field);
    match (field.kind(), json) {
        (Kind::Message(entry), Json::Object(entries)) if field.is_map() => {
            let key_kind = entry.map_entry_key_field().kind();
            let entry = |(key, json)| Ok((decode_key_of(&key_kind, key)?, decode_value(&kind, json)?));
            entries.into_iter().map(entry).collect::<Result<_, _>>().map(Value::Map)
        }
        (_, Json::Array(items)) if field.is_list() => {
            items.into_iter().map(|item| decode_value(&kind, item)).collect::<Result<_, _>>().map(Value::List)
        }
        _ if field.is_list() || field.is_map() => Err(Misfit::HERE),
        (_, json) => decode_value(&kind, json),
    }
}

fn decode_key_of(kind: &Kind, key: String) -> Result<MapKey, Misfit> {
    let json = if *kind == Kind::Bool { Json::from(key.parse::<bool>().ok()) } else { Json::String(key) };
    decode_value(kind, json)?.into_map_key().ok_or(Misfit::HERE)
}

fn decode_value(kind: &Kind, json: Json) -> Result<Value, Misfit> {
    let (wrapper, json) = match (kind, json) {
        (Kind::Message(descriptor), json) => return decode(descriptor, json).map(Value::Message),
        (Kind::String, Json::String(text)) => return Ok(Value::String(text)),
        (Kind::Bool, Json::Bool(flag)) => return Ok(Value::Bool(flag)),
        (Kind::Enum(values), Json::String(name)) => {
            let known = values.get_value_by_name(&name).map(|value| value.number());
            let number = known.or_else(|| krmgen_kind::new_enums::number_for(&name));
            return number.map(Value::EnumNumber).ok_or(Misfit::HERE);
        }
        (Kind::Enum(_), Json::Null) => return Ok(Value::EnumNumber(0)),
        (Kind::Enum(_), json) => return serde_json::from_value(json).map(Value::EnumNumber).map_err(|_| Misfit::HERE),
        (Kind::String | Kind::Bool, _) => return Err(Misfit::HERE),
        (Kind::Double, json) => ("google.protobuf.DoubleValue", json),
        (Kind::Float, json) => ("google.protobuf.FloatValue", json),
        (Kind::Int32 | Kind::Sint32 | Kind::Sfixed32, json) => ("google.protobuf.Int32Value", json),
        (Kind::Int64 | Kind::Sint64 | Kind::Sfixed64, json) => ("google.protobuf.Int64Value", json),
        (Kind::Uint32 | Kind::Fixed32, json) => ("google.protobuf.UInt32Value", json),
        (Kind::Uint64 | Kind::Fixed64, json) => ("google.protobuf.UInt64Value", json),
        (Kind::Bytes, json) => ("google.protobuf.BytesValue", json),
    };
    // The library reads a scalar in all its spellings only as a message, and a wrapper's JSON is its scalar's.
    let wrapper = DescriptorPool::global().get_message_by_name(wrapper).ok_or(Misfit::HERE)?;
    let message = DynamicMessage::deserialize(wrapper, json).map_err(|_| Misfit::HERE)?;
    message.get_field_by_number(1).map(std::borrow::Cow::into_owned).ok_or(Misfit::HERE)
}

fn decode_any(pool: &DescriptorPool, mut members: Members) -> Result<Any, Misfit> {
    let type_url = members.remove(TYPE).and_then(|url| url.as_str().map(str::to_owned)).unwrap_or_default();
    let value = match type_in(pool, &type_url) {
        None => extra_field(members),
        Some(inner) if is_opaque(&inner) => decode(&inner, members.remove("value").into())?.encode_to_vec(),
        Some(inner) => decode(&inner, members.into())?.encode_to_vec(),
    };
    Ok(Any { type_url, value })
}

fn type_in(pool: &DescriptorPool, type_url: &str) -> Option<MessageDescriptor> {
    pool.get_message_by_name(type_url.rsplit('/').next()?)
}

fn decode_mask(paths: &str) -> FieldMask {
    let snake = |c: char| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]);
    let paths = paths.split(',').filter(|path| !path.is_empty());
    FieldMask { paths: paths.map(|path| path.chars().flat_map(snake).collect()).collect() }
}

pub fn encode(message: &DynamicMessage) -> Json {
    let descriptor = message.descriptor();
    match descriptor.full_name() {
        ANY => encode_any(descriptor.parent_pool(), &message.transcode_to().unwrap_or_default()),
        FIELD_MASK => encode_mask(&message.transcode_to().unwrap_or_default()),
        _ if is_opaque(&descriptor) => message::message_to_json(message),
        _ => {
            let member = |(field, value): (FieldDescriptor, _)| {
                (field.json_name().to_owned(), encode_value(value, &element_kind(&field)))
            };
            let mut members = message.fields().map(member).collect();
            for field in message.unknown_fields().filter(|field| field.number() == EXTRA) {
                let mut encoded = Vec::new();
                field.encode(&mut encoded);
                fill_in(&mut members, read_extra(&encoded).unwrap_or_default());
            }
            Json::Object(members)
        }
    }
}

pub fn encode_value(value: &Value, kind: &Kind) -> Json {
    match value {
        Value::Message(message) => encode(message),
        Value::List(items) => items.iter().map(|item| encode_value(item, kind)).collect(),
        Value::Map(entries) => entries.iter().map(|(key, value)| (key_text(key), encode_value(value, kind))).collect(),
        Value::F64(number) if number.is_infinite() => infinity(number.is_sign_positive()),
        Value::F32(number) if number.is_infinite() => infinity(number.is_sign_positive()),
        scalar => message::to_json(scalar, kind),
    }
}

fn infinity(is_positive: bool) -> Json {
    if is_positive { "Infinity" } else { "-Infinity" }.into()
}

/// The JSON of an `Any`, whether it came as JSON or its type is in `pool`. Else it has only its type.
pub fn encode_any(pool: &DescriptorPool, any: &Any) -> Json {
    let inner = type_in(pool, &any.type_url).and_then(|inner| DynamicMessage::decode(inner, &*any.value).ok());
    let mut members = match inner.map(|inner| (is_opaque(&inner.descriptor()), encode(&inner))) {
        Some((false, Json::Object(members))) => members,
        Some((_, value)) => Members::from_iter([("value".to_owned(), value)]),
        None => read_extra(&any.value).unwrap_or_default(),
    };
    if !any.type_url.is_empty() {
        members.insert(TYPE.to_owned(), any.type_url.as_str().into());
    }
    Json::Object(members)
}

fn encode_mask(mask: &FieldMask) -> Json {
    let camel = |path: &String| {
        let mut words = path.split('_');
        let first = words.next().unwrap_or_default().to_owned();
        // Only a `_` before a small letter can be told from camel case, and services take the proto's names too.
        words.fold(first, |path, word| match word.split_at_checked(1) {
            Some((initial, rest)) if word.starts_with(|c: char| c.is_ascii_lowercase()) => {
                format!("{path}{}{rest}", initial.to_ascii_uppercase())
            }
            _ => format!("{path}_{word}"),
        })
    };
    mask.paths.iter().map(camel).collect::<Vec<_>>().join(",").into()
}

/// Has the message's JSON hold these members too, at any depth, wherever it has none of its own.
pub fn add_extra(message: &mut DynamicMessage, members: Members) {
    // These bytes are one whole field.
    message.merge(extra_field(members).as_slice()).ok();
}

fn extra_field(members: Members) -> Vec<u8> {
    let mut encoded = Vec::new();
    if !members.is_empty() {
        let text = Json::Object(members).to_string();
        encode_key(EXTRA, WireType::LengthDelimited, &mut encoded);
        encode_varint(text.len() as u64, &mut encoded);
        encoded.extend(text.as_bytes());
    }
    encoded
}

fn read_extra(mut encoded: &[u8]) -> Option<Members> {
    decode_key(&mut encoded).ok().filter(|(number, _)| *number == EXTRA)?;
    decode_varint(&mut encoded).ok()?;
    serde_json::from_slice(encoded).ok()
}

fn fill_in(members: &mut Members, extra: Members) {
    for (name, value) in extra {
        match (members.get_mut(&name), value) {
            (None, value) => drop(members.insert(name, value)),
            (Some(Json::Object(own)), Json::Object(inner)) => fill_in(own, inner),
            (Some(_), _) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cloud::transport::testing::compile;

    fn book() -> MessageDescriptor {
        let pool = compile(
            "enum Format { FORMAT_UNSPECIFIED = 0; PAPER = 1; }
            message Book {
                string display_name = 1; Format format = 2; repeated Format others = 3; repeated Book parts = 4;
                map<int32, Book> by_year = 5; int64 pages = 6; double weight = 7; bytes cover = 8;
                google.protobuf.Any any = 9; google.protobuf.FieldMask mask = 10; google.protobuf.Value free = 11;
                google.protobuf.Timestamp time = 12; google.protobuf.Int32Value count = 13; optional bool lent = 14;
            }",
        );
        pool.get_message_by_name("Book").unwrap()
    }

    /// By way of the wire format, as between the transport and the planner.
    fn round_trip(json: Json) -> Json {
        let encoded = decode(&book(), json).unwrap().encode_to_vec();
        encode(&DynamicMessage::decode(book(), encoded.as_slice()).unwrap())
    }

    #[test]
    fn what_is_newer_than_the_protos_comes_back_at_every_depth() {
        let json = json!({
            "displayName": "Dune", "binding": {"glue": [1]}, "format": "SCROLL", "others": ["PAPER", "CLAY"],
            "parts": [{"pages": "1", "newer": true}], "byYear": {"1965": {"newer": null}},
            "any": {"@type": "example.com/Unknown", "size": 2},
        });
        assert_eq!(round_trip(json.clone()), json);
    }

    #[test]
    fn well_known_types_and_scalars_keep_their_values() {
        for json in [
            json!({"weight": "-Infinity", "cover": "+/8=", "time": "2020-01-02T03:04:05Z", "count": 0, "lent": false}),
            json!({"free": null, "mask": "displayName,parts.byYear", "any": {"@type": "x/Book", "pages": "2"}}),
            json!({"free": {"a": [null]}, "any": {"@type": "x/google.protobuf.Int32Value", "value": 3}}),
        ] {
            assert_eq!(round_trip(json.clone()), json);
        }
    }

    #[test]
    fn every_spelling_that_proto_json_allows_is_read() {
        let json =
            json!({"display_name": "a", "format": 1, "pages": 7, "weight": "1.5", "cover": "-_8", "parts": null});
        let usual = json!({"displayName": "a", "format": "PAPER", "pages": "7", "weight": 1.5, "cover": "+/8="});
        assert_eq!(round_trip(json), usual);
    }

    #[test]
    fn a_mask_keeps_a_name_that_camel_case_cannot_spell() {
        let paths = ["ip_v4_range", "line_1", "alreadyCamel"].map(str::to_owned).to_vec();
        assert_eq!(encode_mask(&FieldMask { paths }), "ipV4Range,line_1,alreadyCamel");
    }

    #[test]
    fn a_value_of_another_type_is_named_and_not_shown() {
        let misfit = |json| decode(&book(), json).unwrap_err().to_string();
        assert_eq!(
            misfit(json!({"parts": [{"pages": "x"}]})),
            "parts.pages is not of the type that the protos declare"
        );
        assert_eq!(misfit(json!({"parts": {}})), "parts is not of the type that the protos declare");
        assert_eq!(misfit(json!([])), "it is not of the type that the protos declare");
    }
}
