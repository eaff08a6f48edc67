kind: ServiceIdentity
message: google.api.serviceusage.v1beta1.ServiceIdentity
crd: {flatStatus: true, group: serviceusage, version: v1beta1}
identity:
  patterns: ["projects/{project}/serviceIdentities/{service}"]
  serviceName: "projects/{project}/services/{id}"
methods:
  get: {name: GenerateServiceIdentity, request: {parent: name}}
  create: false
shared: true
mockValues: {email: "service-{projectNumber}@{id}.iam.gserviceaccount.com", unique_id: "{number}"}
fields:
  email: {outputOnly: true}
  unique_id: {outputOnly: true}
