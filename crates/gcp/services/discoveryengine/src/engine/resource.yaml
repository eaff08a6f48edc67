kind: DiscoveryEngineEngine
message: google.cloud.discoveryengine.v1.Engine
crd: {optional: [chatEngineConfig.agentCreationConfig.timeZone]}
identity: {variables: {collection: {ref: false}}}
fields:
  data_store_ids: {name: dataStoreRefs, ref: {format: "{id}", kind: DiscoveryEngineDataStore}}
  chat_engine_config.agent_creation_config: {immutable: true, unreadable: true}
  chat_engine_config.allow_cross_region: {immutable: true, unreadable: true}
  chat_engine_config.dialogflow_agent_to_link: {immutable: true, unreadable: true}
