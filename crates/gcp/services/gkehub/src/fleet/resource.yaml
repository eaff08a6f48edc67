kind: GKEHubFleet
message: google.cloud.gkehub.v1.Fleet
identity: {patterns: ["projects/{project}/locations/global/fleets/default"]}
fields:
  default_cluster_config.binary_authorization_config.policy_bindings: {name: policyBindingsRefs, ref: true, unwrap: name}
  labels: {}
extraFields:
  spec.resourceID: {ignored: "a project has one fleet, called default"}
  spec.location: {ignored: a fleet is always global}
