kind: DiscoveryEngineEngine
message: google.cloud.discoveryengine.v1.Engine
crd: {optional: [chatEngineConfig.agentCreationConfig.timeZone]}
identity: {variables: {collection: {ref: false}}}
fields:
  data_store_ids: {name: dataStoreRefs, ref: {kind: DiscoveryEngineDataStore}}
