# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: CloudIdentityMembership
message: google.apps.cloudidentity.v1beta1.Membership
identity:
  uniqueKey: [preferred_member_key.id, preferred_member_key.namespace]
methods:
  # A hook turns the whole list into what has to be added, changed and removed.
  routes: [{fields: [roles], name: ModifyMembershipRoles, request: {add_roles: {field: roles}}}]
fields:
  roles: {listKey: [name], required: true}
  roles.name: {required: true}
  roles.restriction_evaluations: {serviceAssigned: true}
extraFields:
  spec.roles.restrictionEvaluations.memberRestrictionEvaluation.state: {ignored: the service sets it}
  status.displayName: {type: {familyName: string, fullName: string, givenName: string}}
