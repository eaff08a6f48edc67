//! What status shows of a resource.

use krmgen_kind::Part;
use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::{Map, Value};

use super::without_secrets;
use crate::catalog::LoadedKind;

/// An object must fit in etcd, spec and all.
const FIELDS_BYTES: usize = 256 << 10;

/// The resource's members of status, or why they are left out.
pub fn status_fields(kind: &LoadedKind, actual: &DynamicMessage) -> Result<Map<String, Value>, String> {
    let encoded = without_secrets(kind, actual).encode_to_vec();
    match kind.code.mapper(Part::Status).to_json(&kind.pool, &encoded) {
        Ok(json) if json.to_string().len() > FIELDS_BYTES => {
            Err(format!("The resource's fields take more than {} KiB; `export` shows them", FIELDS_BYTES >> 10))
        }
        Ok(Value::Object(members)) => Ok(members),
        Ok(_) => Ok(Map::new()),
        Err(mistakes) => {
            let paths: Vec<_> = mistakes.iter().map(|mistake| mistake.path.as_str()).collect();
            Err(format!("The resource does not map to a status, at {}", paths.join(", ")))
        }
    }
}
