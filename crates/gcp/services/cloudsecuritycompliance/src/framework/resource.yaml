kind: CloudSecurityComplianceFramework
message: google.cloud.cloudsecuritycompliance.v1.Framework
crd:
  optional: [cloudControlDetails.cloudControlRef, cloudControlDetails.majorRevisionID, cloudControlDetails.parameters.name, cloudControlDetails.parameters.parameterValue]
acronyms: [ID]
fields:
  cloud_control_details.name: {name: cloudControlRef, ref: true}
  cloud_control_details.parameters.parameter_value: {type: json}
extraFields:
  spec.cloudControlGroupDetails: {type: [{cloudControlGroup: {cloudControlDetails: [{cloudControlRef: ref, majorRevisionID: integer, parameters: [{name: string, parameterValue: json}]}], cloudControlGroupRef: ref, controlID: string, controlRef: ref, description: string, majorRevisionID: integer}}], unsupported: no field of the API is known to take it}
  status.observedState.cloudControlGroupDetails: {type: json}
