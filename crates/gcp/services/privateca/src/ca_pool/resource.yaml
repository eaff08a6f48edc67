kind: PrivateCACAPool
message: google.cloud.security.privateca.v1.CaPool
crd:
  optional: [issuancePolicy.baselineValues.additionalExtensions.objectId, issuancePolicy.baselineValues.additionalExtensions.objectId.objectIdPath, issuancePolicy.baselineValues.additionalExtensions.value, issuancePolicy.baselineValues.keyUsage.unknownExtendedKeyUsages.objectIdPath, issuancePolicy.baselineValues.policyIds.objectIdPath, issuancePolicy.identityConstraints.allowSubjectAltNamesPassthrough, issuancePolicy.identityConstraints.allowSubjectPassthrough, issuancePolicy.passthroughExtensions.additionalExtensions.objectIdPath, tier]
  version: v1beta1
extraFields:
  spec.issuancePolicy.baselineValues.caOptions.zeroMaxIssuerPathLength: {type: boolean, unsupported: no field of the API is known to take it}
