# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeDiskResourcePolicyAttachment
# No message stands for an attachment, which has nothing but its name.
message: google.cloud.compute.v1.DisksAddResourcePoliciesRequest
crd:
  description: Attaches the resource policy whose id is `resourceID` to a zonal disk.
  flatStatus: true
  version: v1alpha1
part: {of: ComputeDisk, field: resource_policies, alsoInSpec: true}
identity: {variables: {project: {}, zone: {}}}
methods:
  create:
    name: AddResourcePolicies
    request:
      disks_add_resource_policies_request_resource: none
      disks_add_resource_policies_request_resource.resource_policies: &policy
        text: "projects/{project}/regions/{region}/resourcePolicies/{id}"
  update: false
  delete:
    name: RemoveResourcePolicies
    request: {disks_remove_resource_policies_request_resource.resource_policies: *policy}
fields:
  resource_policies: {omit: internal, because: the id gives the policy}
