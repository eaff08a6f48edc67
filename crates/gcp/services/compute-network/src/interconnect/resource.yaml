# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeInterconnect
message: google.cloud.compute.v1.Interconnect
crd: {version: v1alpha1}
acronyms: [ID, IP]
fields: {labels: {}}
extraFields: {spec.labelFingerprint: {ignored: the controller sends the fingerprint of its last read}}
