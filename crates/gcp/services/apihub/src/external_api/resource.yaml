kind: APIHubExternalAPI
message: google.cloud.apihub.v1.ExternalApi
crd:
  optional: [attributeRefs.values.enumValues.values, attributeRefs.values.enumValues.values.displayName, attributeRefs.values.enumValues.values.id, attributeRefs.values.jsonValues.values, attributeRefs.values.stringValues.values]
acronyms: [URI]
fields:
  attributes: {name: attributeRefs, entries: {key: attributeRef, value: values, ref: {expand: "projects/{project}/locations/{location}/attributes/{attribute}"}}}
