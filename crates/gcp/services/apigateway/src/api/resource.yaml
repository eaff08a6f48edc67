kind: APIGatewayAPI
message: google.cloud.apigateway.v1.Api
crd: {otherVersions: [v1alpha1], version: v1beta1}
identity: {variables: {location: {default: global}}}
fields:
  labels: {}
  managed_service: {ref: false}
status: {name: {}}
