//! Objects as they are kept between passes. Those of one kind and state are much alike, so each is compressed against
//! the first of them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};

use crate::k8s::{ApiType, Object};
use crate::lock;
use crate::plan::Reason;

/// A sample is read for each object, and kept for ever.
const SAMPLE_BYTES: usize = 8192;

/// A kind, and the reason of its objects' Ready condition.
type Likeness = (Arc<ApiType>, Option<&'static str>);

#[derive(Default)]
pub struct Packer(Mutex<HashMap<Likeness, Arc<[u8]>>>);

/// Equal objects from one packer are equal here too.
#[derive(Clone, PartialEq, Eq)]
pub struct Packed {
    sample: Arc<[u8]>,
    bytes: Box<[u8]>,
}

impl Packer {
    pub fn pack(&self, api: &Arc<ApiType>, object: &Object) -> Packed {
        let json = serde_json::to_vec(&object.0).unwrap_or_default();
        let likeness = (Arc::clone(api), Reason::of(object).map(Reason::as_str));
        let first = || json[..json.len().min(SAMPLE_BYTES)].into();
        let sample = Arc::clone(lock(&self.0).entry(likeness).or_insert_with(first));
        // A copy of the right size, since a buffer that is shrunk in place leaves a hole.
        Packed { bytes: compress_prepend_size_with_dict(&json, &sample).as_slice().into(), sample }
    }
}

impl Packed {
    pub fn unpack(&self) -> Option<Object> {
        serde_json::from_slice(&decompress_size_prepended_with_dict(&self.bytes, &self.sample).ok()?).ok().map(Object)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn objects_come_back_whole_and_those_like_the_first_take_little_room() {
        let (packer, api) = (Packer::default(), ApiType::new("example.com", "v1", "Thing", "things"));
        let numbers = |count: u32| (0..count).map(|number| number * 7919).collect::<Vec<_>>();
        let objects = [("first", 200), ("second", 200), ("large", 50_000), ("é", 0)]
            .map(|(name, count)| Object(json!({"metadata": {"name": name}, "spec": numbers(count)})));
        let kept = objects.each_ref().map(|object| packer.pack(&api, object));
        assert!(kept.iter().zip(&objects).all(|(kept, object)| kept.unpack().unwrap().0 == object.0));
        assert!(kept[1].bytes.len() < 100, "{}", kept[1].bytes.len());
        assert!(packer.pack(&api, &objects[1]) == kept[1]);
    }
}
