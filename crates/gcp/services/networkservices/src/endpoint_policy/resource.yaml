kind: NetworkServicesEndpointPolicy
message: google.cloud.networkservices.v1.EndpointPolicy
crd: {flatStatus: true, version: v1beta1}
fields:
  authorization_policy: {ref: true}
