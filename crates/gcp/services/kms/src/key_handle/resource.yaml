kind: KMSKeyHandle
message: google.cloud.kms.v1.KeyHandle
crd: {optional: [resourceTypeSelector], otherVersions: [v1alpha1], version: v1beta1}
identity: {variables: {location: {default: global}}}
