//! Kinds that are a part of a shared document. They are laid out after the kinds that hold them.

mod element;
mod iam;
mod policy_methods;

pub use element::{lay_out_element, place_under_documents};
pub use iam::{add_member_fields, lay_out_policy, with_iam_messages};
use krmgen_definition::{Definition, Method, Methods, Protocol};

use super::Draft;
use crate::Kind;
use crate::config::IamKind;

pub fn is_part(draft: &Draft<'_>) -> bool {
    draft.settings.part.is_some() || is_policy(draft)
}

pub fn is_policy(draft: &Draft<'_>) -> bool {
    IamKind::role_of(&draft.config.message).is_some()
}

/// As much of a kind as it takes to read its resource, and to send `update`. Their descriptors go to the draft.
fn as_document(draft: &mut Draft<'_>, kind: &Kind, update: Option<&Method>) -> Definition {
    let whole = &kind.definition;
    let poll = whole.protocol.operation.as_ref().filter(|_| update.is_some());
    let called: Vec<_> =
        [Some(&whole.methods.get), update, poll.map(|rules| &rules.poll)].into_iter().flatten().collect();
    let is_called = |name: &str| called.iter().any(|method| method.name == name);
    draft.kind.methods.extend(kind.methods.iter().filter(|method| is_called(method.full_name())).cloned());
    let mut rpcs = whole.protocol.methods.clone();
    rpcs.retain(|name, _| is_called(name));
    let mut methods = Methods { get: whole.methods.get.clone(), update: update.cloned(), ..Methods::default() };
    methods.absent.clone_from(&whole.methods.absent);
    methods.soft_delete.clone_from(&whole.methods.soft_delete);
    methods.soft_delete.iter_mut().for_each(|marker| marker.undelete = None);
    if update.is_some() {
        methods.mask = whole.methods.mask.clone();
        methods.busy.clone_from(&whole.methods.busy);
    }
    let mut identity = whole.identity.clone();
    identity.forms.iter_mut().for_each(|form| form.parts.clear());
    Definition {
        kind: whole.kind.clone(),
        domain: whole.domain.clone(),
        message: whole.message.clone(),
        endpoint: whole.endpoint.clone(),
        identity,
        methods,
        protocol: Protocol {
            token_in_header: whole.protocol.token_in_header,
            transport: whole.protocol.transport,
            methods: rpcs,
            operation: poll.cloned(),
            omits_zeros: false,
        },
        etag: whole.etag.clone(),
        ..Definition::default()
    }
}
