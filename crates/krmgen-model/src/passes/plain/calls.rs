//! Where replies have what the runtime looks for, and how a mask is spelt.

use heck::ToSnakeCase;
use krmgen_definition::Input;

use crate::passes::Draft;
use crate::resource::{operation, plain};
use crate::targets::Targets;

/// Notes where replies have the id and the next page's token.
pub fn describe_replies(draft: &mut Draft<'_>, _: &Targets) {
    let resource = draft.resource.clone();
    let in_reply = draft.settings.identity.id_in_reply.clone().or_else(|| resource.plain.as_ref()?.id_in_reply.clone());
    if let (Some(create), Some(path)) = (&resource.create, &in_reply) {
        let found =
            crate::passes::field_keys::resolve_path(&create.output(), path, draft.place(&["identity", "idInReply"]));
        draft.errors.keep(found);
    }
    let definition = &mut draft.kind.definition;
    let picks_id = definition.identity.id == krmgen_definition::IdSource::Server;
    for method in resource.create.iter().filter(|_| picks_id) {
        definition.protocol.methods.entry(method.full_name().to_owned()).or_default().id.clone_from(&in_reply);
    }
    for list in resource.get.iter().chain(&resource.list).filter(|_| resource.plain.is_some()) {
        let next = plain::next_page_field(list).filter(|name| *name != "next_page_token").map(str::to_owned);
        definition.protocol.methods.entry(list.full_name().to_owned()).or_default().next_page = next;
    }
    let rules = definition.protocol.operation.as_ref().filter(|rules| rules.target_id.is_some());
    let operation = rules.and_then(|rules| resource.message.parent_pool().get_message_by_name(&rules.message));
    let metadata = operation.and_then(|operation| operation::id_in_metadata(&resource, &operation));
    draft.kind.packed.extend(metadata.map(|field| field.parent_message().clone()));
}

/// A mask names the fields of the request, where those are not the resource's.
pub fn spell_mask(draft: &mut Draft<'_>, _: &Targets) {
    let Some(noun) = draft.resource.plain.as_ref().map(|plain| plain.noun.to_snake_case()) else { return };
    let methods = &mut draft.kind.definition.methods;
    let Some(update) = &methods.update else { return };
    for (path, input) in &update.request {
        let Input::Field(source) = input else { continue };
        // As in the AIPs, a mask does not name the message that is called after the resource.
        let spelt = path.strip_prefix(&format!("{noun}.")).unwrap_or(path);
        if spelt != source && update.field_for(&Input::Mask).is_some() {
            methods.mask.names.insert(source.clone(), spelt.to_owned());
        }
        let is_envelope = matches!(source.as_str(), "metadata" | "spec") && update.field_for(&Input::Mask).is_some();
        let holder = source.rsplit_once('.').map(|(holder, _)| holder).or(is_envelope.then_some(source));
        if let Some(holder) = holder.filter(|holder| !methods.mask.descend.iter().any(|known| known == holder)) {
            methods.mask.descend.push(holder.to_owned());
        }
    }
}
