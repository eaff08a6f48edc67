kind: TagsTagKey
message: google.cloud.resourcemanager.v3.TagKey
crd: {flatStatus: true, group: tags, version: v1beta1}
identity: {legacyStatusField: name, uniqueKey: [parent, short_name]}
absent: [{code: PERMISSION_DENIED, message: may not exist}]
fields:
  purpose: {immutable: true}
  purpose_data: {immutable: true}
status: {name: {}}
