kind: PrivateCACAPool
message: google.cloud.security.privateca.v1.CaPool
crd:
  optional: [issuancePolicy.baselineValues.additionalExtensions.objectId, issuancePolicy.baselineValues.additionalExtensions.objectId.objectIdPath, issuancePolicy.baselineValues.additionalExtensions.value, issuancePolicy.baselineValues.keyUsage.unknownExtendedKeyUsages.objectIdPath, issuancePolicy.baselineValues.policyIds.objectIdPath, issuancePolicy.identityConstraints.allowSubjectAltNamesPassthrough, issuancePolicy.identityConstraints.allowSubjectPassthrough, issuancePolicy.passthroughExtensions.additionalExtensions.objectIdPath, tier]
  version: v1beta1
fields:
  issuance_policy.backdate_duration: {onRemove: reset}
  issuance_policy.allow_requester_specified_not_before_time: {onRemove: reset}
extraFields:
  spec.issuancePolicy.baselineValues.caOptions.zeroMaxIssuerPathLength: {type: boolean, description: Whether the path length is limited to 0.}
