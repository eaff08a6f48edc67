# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNetworkEdgeSecurityService
message: google.cloud.compute.v1.NetworkEdgeSecurityService
crd: {version: v1alpha1}
acronyms: [ID]
identity: {variables: {region: {name: location}}}
fields: {security_policy: {ref: {kind: ComputeSecurityPolicy}}}
extraFields: {spec.fingerprint: {ignored: the controller sends the etag of its last read}}
