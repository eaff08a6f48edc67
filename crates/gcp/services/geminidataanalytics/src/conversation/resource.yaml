kind: GeminiDataAnalyticsConversation
message: google.cloud.geminidataanalytics.v1beta.Conversation
fields:
  agents: {ref: true}
  labels: {}
