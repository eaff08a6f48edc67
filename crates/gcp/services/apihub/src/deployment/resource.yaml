kind: APIHubDeployment
message: google.cloud.apihub.v1.Deployment
acronyms: [URI]
fields:
  Attribute.AllowedValue.display_name: {required: false}
  deployment_type.enum_values.values: {moveTo: deploymentTypeRef, type: single, unwrap: id, ref: true}
  environment.enum_values.values: {moveTo: environmentRef, type: single, unwrap: id, ref: true}
  slo.enum_values.values: {moveTo: sloRef, type: single, unwrap: id, ref: true}
