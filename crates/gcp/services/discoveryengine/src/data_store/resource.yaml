kind: DiscoveryEngineDataStore
message: google.cloud.discoveryengine.v1.DataStore
crd: {optional: [displayName]}
acronyms: [ID]
identity: {variables: {collection: {ref: false}}}
