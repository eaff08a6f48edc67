kind: AccessContextManagerAccessLevel
message: google.identity.accesscontextmanager.v1.AccessLevel
crd: {version: v1beta1}
acronyms: [ScreenLock]
fields:
  basic.conditions.members: {choices: [{name: serviceAccountRef, ref: {kind: IAMServiceAccount, valueFrom: [status.member]}}, {name: user}], unordered: true}
  basic.conditions.required_access_levels: {name: requiredAccessLevels, ref: {kind: AccessContextManagerAccessLevel, expand: "accessPolicies/{access_policy}/accessLevels/{access_level}"}}
  create_time: {outputOnly: true}
  update_time: {outputOnly: true}
