# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: GKEHubFeature
message: google.cloud.gkehub.features.v1beta.Feature
crd: {flatStatus: true, group: gkehub, version: v1beta1}
mask: {camelCase: true}
fields:
  membership_specs: {omit: internal, because: each is a GKEHubFeatureMembership}
  membership_states: {omit: internal, because: it grows with the fleet}
  scope_specs: {omit: internal, because: its entries hold nothing}
  spec.multiclusteringress.config_membership: {ref: {kind: GKEHubMembership}}
extraFields:
  status.resourceState.hasResources: {type: boolean}
