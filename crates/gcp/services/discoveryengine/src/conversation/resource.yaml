kind: DiscoveryEngineConversation
message: google.cloud.discoveryengine.v1.Conversation
crd: {optional: [messages.reply.summary.summaryWithMetadata.references.document]}
acronyms: [ID]
identity: {variables: {location: {}, project: {}}, id: client}
fields:
  messages.reply.summary.summary_with_metadata.references.document: {ref: false}
