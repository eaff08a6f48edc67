kind: DiscoveryEngineLicenseConfig
message: google.cloud.discoveryengine.v1beta.LicenseConfig
crd: {group: discoveryengine}
