kind: Folder
message: google.cloud.resourcemanager.v3.Folder
crd: {flatStatus: true, version: v1beta1}
identity: {legacyStatusField: name, parentField: parent, uniqueKey: [parent, display_name]}
addedFields:
  folder_id: {description: The id that the service assigned., text: "{id}"}
methods:
  routes: [{fields: [parent], name: MoveFolder, request: {destination_parent: {field: parent}}}]
health: false
fields:
  display_name: {required: true}
  parent:
    name: folderRef
    ref: {kind: Folder}
    also: [{name: organizationRef, ref: {expand: "organizations/{organization}"}}]
status:
  name: {}
  state: {name: lifecycleState}
