kind: NetworkSecurityAuthzPolicy
message: google.cloud.networksecurity.v1.AuthzPolicy
crd:
  optional: [action, customProvider.authzExtension.resources, httpRules.from.notSources.ipBlocks.length, httpRules.from.notSources.ipBlocks.prefix, httpRules.from.notSources.principals.principal, httpRules.from.notSources.resources.tagValueIDSet.ids, httpRules.from.sources.ipBlocks.length, httpRules.from.sources.ipBlocks.prefix, httpRules.from.sources.principals.principal, httpRules.from.sources.resources.tagValueIDSet.ids, httpRules.to.notOperations.headerSet.headers, httpRules.to.notOperations.mcp.methods.name, httpRules.to.operations.headerSet.headers, httpRules.to.operations.mcp.methods.name, networkRules.from.notSources.ipBlocks.length, networkRules.from.notSources.ipBlocks.prefix, networkRules.from.notSources.principals.principal, networkRules.from.notSources.resources.tagValueIDSet.ids, networkRules.from.sources.ipBlocks.length, networkRules.from.sources.ipBlocks.prefix, networkRules.from.sources.principals.principal, networkRules.from.sources.resources.tagValueIDSet.ids, networkRules.to.notOperations.headerSet.headers, networkRules.to.notOperations.mcp.methods.name, networkRules.to.operations.headerSet.headers, networkRules.to.operations.mcp.methods.name, target, target.resources]
acronyms: [ID]
fields:
  custom_provider.cloud_iap: {moveTo: customProvider.cloudIAP.enabled, type: boolean}
  target.resources: {name: resources, ref: true}
extraFields:
  spec.httpRules.from.notSources.resources.tagValueIDSet.tagValues: {type: [ref], unsupported: no field of the API is known to take it}
  spec.httpRules.from.sources.resources.tagValueIDSet.tagValues: {type: [ref], unsupported: no field of the API is known to take it}
  spec.networkRules.from.notSources.resources.tagValueIDSet.tagValues: {type: [ref], unsupported: no field of the API is known to take it}
  spec.networkRules.from.sources.resources.tagValueIDSet.tagValues: {type: [ref], unsupported: no field of the API is known to take it}
