kind: TagsLocationTagBinding
message: google.cloud.resourcemanager.v3.TagBinding
crd: {flatStatus: true, group: tags, otherVersions: [v1alpha1], version: v1beta1}
identity:
  id: server
  idForm: path
  patterns: ["locations/{location}/tagBindings/{tag_binding}"]
  serviceName: "tagBindings/{id}"
  uniqueKey: [tag_value]
methods:
  get: {name: ListTagBindings, request: {parent: {spec: parentRef}}}
  list: {request: {parent: {field: parent}}}
regionalEndpoint: "{location}-cloudresourcemanager.googleapis.com"
fields:
  parent: {required: true, ref: true}
  tag_value: {required: true, ref: {kind: TagsTagValue}}
  tag_value_namespaced_name: {outputOnly: true}
status: {name: {}}
