kind: VertexAIIndexEndpoint
message: google.cloud.aiplatform.v1.IndexEndpoint
crd: {flatStatus: true, group: vertexai}
identity: {legacyStatusField: name, variables: {location: {name: region}}}
mask: {only: [description, display_name, labels]}
fields:
  network: {resourceName: true}
  public_endpoint_enabled: {unreadable: true}
status: {etag: {}, name: {}}
