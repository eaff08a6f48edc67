# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: GKEHubScope
message: google.cloud.gkehub.v1.Scope
crd: {flatStatus: true}
