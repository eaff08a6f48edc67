kind: NetworkSecuritySecurityProfile
message: google.cloud.networksecurity.v1.SecurityProfile
crd:
  optional: [customInterceptProfile.interceptEndpointGroupRef, customMirroringProfile.mirroringEndpointGroupRef, threatPreventionProfile.antivirusOverrides.action, threatPreventionProfile.antivirusOverrides.protocol, threatPreventionProfile.severityOverrides.action, threatPreventionProfile.severityOverrides.severity, threatPreventionProfile.threatOverrides.action, threatPreventionProfile.threatOverrides.threatID, urlFilteringProfile.urlFilters.filteringAction, urlFilteringProfile.urlFilters.priority, urlFilteringProfile.urlFilters.urls]
acronyms: [ID]
fields: {labels: {}}
status: {etag: {}}
