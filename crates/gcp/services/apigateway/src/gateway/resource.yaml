kind: APIGatewayGateway
message: google.cloud.apigateway.v1.Gateway
crd: {flatStatus: true}
identity: {legacyStatusField: name, variables: {location: {name: region}}}
fields:
  api_config: {ref: false, resourceName: true}
status: {name: {}}
