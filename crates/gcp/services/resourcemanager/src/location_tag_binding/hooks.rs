//! See journals/resourcemanager.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb;

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::TagBinding;

    /// A binding is looked for on the resource that its id names. After an edit of the spec's parent it would
    /// otherwise seem to be gone, and stay behind.
    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        let call = match context.name.and_then(|name| parent_in(name.id())).filter(|_| verb == Verb::Get) {
            Some(parent) => call.edit(|request: &mut pb::ListTagBindingsRequest| request.parent = parent)?,
            None => call,
        };
        service.send(call).await
    }
}

/// An id is the parent's full name, escaped, and then the name of the value.
fn parent_in(id: &str) -> Option<String> {
    id.split_once("/tagValues/").map(|(parent, _)| parent.replace("%2F", "/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_id_gives_the_parent() {
        let id = "%2F%2Fstorage.googleapis.com%2Fprojects%2F_%2Fbuckets%2Fb/tagValues/7";
        assert_eq!(parent_in(id).as_deref(), Some("//storage.googleapis.com/projects/_/buckets/b"));
        assert_eq!(parent_in("7"), None);
    }
}
