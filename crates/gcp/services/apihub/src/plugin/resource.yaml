kind: APIHubPlugin
message: google.cloud.apihub.v1.Plugin
crd:
  optional: [type.enumValues.values, type.enumValues.values.displayName, type.enumValues.values.id, type.jsonValues.values, type.stringValues.values]
