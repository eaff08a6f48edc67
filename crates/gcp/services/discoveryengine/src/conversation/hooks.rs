//! See journals/discoveryengine.md.

use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use krmgen_kind::{ResourceName, async_trait};

use crate::pb;

const LIST: &str = "google.cloud.discoveryengine.v1.ConversationalSearchService.ListConversations";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::Conversation;

    /// Get answers INTERNAL for a conversation that is gone. It does for a real fault too, so the list decides.
    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        let reply = service.send(call).await;
        if let (Verb::Get, Some(name), Err(error)) = (verb, context.name, &reply)
            && error.code == Code::Internal
            && !is_listed(name, service).await?
        {
            return Err(CallError::new(Code::NotFound, format!("{name} does not exist")));
        }
        reply
    }
}

/// Compares ids, since the list names the project by its number.
async fn is_listed(name: &ResourceName, service: &dyn Service) -> Result<bool, CallError> {
    let parent = name.parent().map(|parent| parent.to_string()).unwrap_or_default();
    let mut request = pb::ListConversationsRequest { parent, ..Default::default() };
    loop {
        let page: pb::ListConversationsResponse = service.send(Call::new(LIST, &request)).await?.decode()?;
        if page.conversations.iter().any(|listed| listed.name.rsplit('/').next() == Some(name.id())) {
            return Ok(true);
        }
        if page.next_page_token.is_empty() {
            return Ok(false);
        }
        request.page_token = page.next_page_token;
    }
}
