kind: AccessContextManagerServicePerimeter
message: google.identity.accesscontextmanager.v1.ServicePerimeter
crd: {flatStatus: true, version: v1beta1}
fields:
  ServicePerimeterConfig.EgressFrom.identities: {choices: [{name: serviceAccountRef, ref: {kind: IAMServiceAccount, valueFrom: [status.member]}}, {name: user}], unordered: true}
  ServicePerimeterConfig.EgressTo.resources: {choices: [{name: projectRef, ref: {kind: Project, valueFrom: [status.number]}}], unordered: true}
  ServicePerimeterConfig.IngressFrom.identities: {choices: [{name: serviceAccountRef, ref: {kind: IAMServiceAccount, valueFrom: [status.member]}}, {name: user}], unordered: true}
  ServicePerimeterConfig.IngressSource.access_level: {ref: {kind: AccessContextManagerAccessLevel}}
  ServicePerimeterConfig.IngressSource.resource: {name: projectRef, ref: {kind: Project, valueFrom: [status.number]}}
  ServicePerimeterConfig.IngressTo.resources: {choices: [{name: projectRef, ref: {kind: Project, valueFrom: [status.number]}}], unordered: true}
  ServicePerimeterConfig.VpcAccessibleServices.allowed_services: {unordered: true}
  ServicePerimeterConfig.access_levels: {name: accessLevels, ref: {kind: AccessContextManagerAccessLevel, expand: "accessPolicies/{access_policy}/accessLevels/{access_level}"}, unordered: true}
  ServicePerimeterConfig.resources: {choices: [{name: projectRef, ref: {kind: Project, valueFrom: [status.number]}}], unordered: true}
  ServicePerimeterConfig.restricted_services: {unordered: true}
  create_time: {outputOnly: true}
  perimeter_type: {immutable: true}
  update_time: {outputOnly: true}
