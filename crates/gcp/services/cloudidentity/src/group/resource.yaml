# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: CloudIdentityGroup
message: google.apps.cloudidentity.v1beta1.Group
crd: {optional: [initialGroupConfig]}
identity:
  legacyStatusField: name
  uniqueKey: [group_key.id, group_key.namespace]
# They say what sort of group it is, and the service takes no others.
labels: false
fields:
  group_key: {immutable: true}
status:
  additional_group_keys: {moveTo: observedState.additionalGroupKeys}
  name: {}
