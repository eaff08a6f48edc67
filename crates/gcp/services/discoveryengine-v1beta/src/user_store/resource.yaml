kind: DiscoveryEngineUserStore
message: google.cloud.discoveryengine.v1beta.UserStore
crd: {group: discoveryengine}
extraFields:
  status.observedState: {type: json}
