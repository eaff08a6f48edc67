# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: NexusEndpoint
message: temporal.api.nexus.v1.Endpoint
# By this, an endpoint is found again when the reply to its create is lost.
identity: {uniqueKey: [spec.name]}
