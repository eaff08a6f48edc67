kind: Project
message: google.cloud.resourcemanager.v3.Project
crd: {flatStatus: true, version: v1beta1}
identity: {id: client, fields: {name: none, project_id: id}, parentField: parent}
addedFields:
  billing_account:
    description: The billing account that pays for the project.
    read: {name: google.cloud.billing.v1.CloudBilling.GetProjectBillingInfo, from: billing_account_name}
  default_network: {}
  number: {description: The project's number., lastSegmentOf: name}
methods:
  update: {request: {project.name: name}}
  routes:
    - {fields: [parent], name: MoveProject, request: {destination_parent: {field: parent}}}
    - fields: [billing_account]
      name: google.cloud.billing.v1.CloudBilling.UpdateProjectBillingInfo
      request: {project_billing_info.billing_account_name: {field: billing_account}}
    # After billing, which Compute needs. A hook makes other calls in its place.
    - {fields: [default_network], name: UpdateProject, request: {project.name: name}}
  extra:
    - google.api.serviceusage.v1.ServiceUsage.GetService
    - google.api.serviceusage.v1.ServiceUsage.EnableService
    - google.cloud.compute.v1.Firewalls.List
    - google.cloud.compute.v1.Firewalls.Delete
    - google.cloud.compute.v1.Networks.Get
    - google.cloud.compute.v1.Networks.Delete
busy: [{code: FAILED_PRECONDITION, message: the default network is being deleted}]
absent:
  - {code: PERMISSION_DENIED, message: may not exist}
  - {code: PERMISSION_DENIED, message: The caller does not have permission}
createGraceSeconds: 60
health: false
annotations:
  auto-create-network:
    "true": nothing
    "false": {gives: default_network}
mockValues: {name: "projects/{projectNumber}"}
fields:
  billing_account: {ref: {kind: BillingAccount, expand: "billingAccounts/{account}"}, sentAfterCreate: true}
  # It is sent once, so that a later network of that name stays.
  default_network: {omit: internal, because: an annotation gives it, sentAfterCreate: true, sentOnlyOnEdit: true}
  display_name: {name: name}
  parent:
    name: folderRef
    ref: {kind: Folder}
    also: [{name: organizationRef, ref: {expand: "organizations/{organization}"}}]
