kind: AppHubApplication
message: google.cloud.apphub.v1.Application
crd:
  optional: [attributes.businessOwners.email, attributes.criticality.type, attributes.developerOwners.email, attributes.environment.type, attributes.operatorOwners.email, scope, scope.type]
  otherVersions: [v1alpha1]
  version: v1beta1
identity: {variables: {location: {default: global}}}
