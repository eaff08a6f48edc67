kind: DiscoveryEngineDataStore
message: google.cloud.discoveryengine.v1.DataStore
crd: {optional: [displayName]}
acronyms: [ID]
identity: {variables: {collection: {ref: false}}}
fields:
  kms_key_name: {immutable: true}
  starting_schema: {immutable: true, unreadable: true}
