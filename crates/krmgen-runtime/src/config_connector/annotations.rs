//! Names Config Connector's annotations that have no effect here.

use crate::catalog::LoadedKind;
use crate::k8s::Object;
use crate::plan::{Annotations, RECORD_ANNOTATION};

/// What it writes for itself.
const BOOKKEEPING: [&str; 6] = [
    "external-ref",
    "last-changed-cookie",
    "mutable-but-unreadable-fields",
    "observed-secret-versions",
    "supports-ssa",
    RECORD_ANNOTATION,
];

/// A sentence for each annotation under the domain that asks for something which is not done.
pub fn unused_annotations(kind: &LoadedKind, object: &Object) -> Vec<String> {
    let annotations = object.metadata_map("annotations").filter(|_| kind.definition.config_connector);
    let unused = annotations.filter_map(|(key, value)| {
        let name = key.strip_prefix(&kind.definition.domain)?.strip_prefix('/')?;
        let why = match (name, value.as_str()?) {
            ("state-into-spec", "absent") | ("management-conflict-prevention-policy", "none") => return None,
            ("state-into-spec", _) => "nothing is copied into the spec",
            ("management-conflict-prevention-policy", _) => "no lease is taken, though another's is respected",
            ("blueprint", _) => "it is not sent in the user agent",
            _ if Annotations::of(kind, object).known().chain(BOOKKEEPING).any(|known| known == name) => return None,
            _ => "it means nothing for this kind",
        };
        Some(format!("the annotation {key} is ignored: {why}"))
    });
    unused.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::plan::tests::fixture::Case;

    #[test]
    fn what_is_neither_honoured_nor_bookkeeping_is_named() {
        let mut case = Case::new(json!({}));
        let quiet = [("deletion-policy", "abandon"), ("supports-ssa", "true"), ("state-into-spec", "absent")];
        for (name, value) in quiet.into_iter().chain([("on-delete", "drain")]) {
            case.annotate(name, value);
        }
        assert_eq!(unused_annotations(&case.kind, &case.object), [""; 0]);
        case.kind.definition.config_connector = true;
        let expected = "the annotation example.com/on-delete is ignored: it means nothing for this kind";
        assert_eq!(unused_annotations(&case.kind, &case.object), [expected]);
    }
}
