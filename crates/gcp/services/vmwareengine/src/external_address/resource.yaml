kind: VMwareEngineExternalAddress
message: google.cloud.vmwareengine.v1.ExternalAddress
crd: {otherVersions: [v1alpha1], version: v1beta1}
acronyms: [IP]
