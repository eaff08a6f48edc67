kind: DiscoveryEngineUserStore
message: google.cloud.discoveryengine.v1beta.UserStore
crd: {group: discoveryengine}
methods: {create: false}
extraFields:
  status.observedState: {type: json}
