kind: DiscoveryEngineServingConfig
message: google.cloud.discoveryengine.v1beta.ServingConfig
crd: {group: discoveryengine}
acronyms: [ID, IDs]
identity: {variables: {engine: {ref: {kind: DiscoveryEngineEngine}}, location: {}, project: {}}}
fields:
  dissociate_control_ids: {unordered: true}
  ignore_control_ids: {unordered: true}
