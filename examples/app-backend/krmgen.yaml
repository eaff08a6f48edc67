# yaml-language-server: $schema=.krmgen/krmgen.schema.json
domain: platform.example.com
manager:
  name: app-backend
protos:
  paths: [protos]
runtime:
  path: ../..
standalone:
  output: src/api
  components: true
  kinds:
    AppBackend:
      specMessage: example.platform.v1.Backend
      statusMessage: example.platform.v1.BackendState
      crd:
        printerColumns:
          - {name: Status, jsonPath: ".status.conditions[?(@.type=='Ready')].reason", type: string}
          - {name: Redis, jsonPath: .status.redisHost, type: string}
      fields:
        spec.image: {required: true}
        spec.version: {required: true}
        spec.region: {required: true, immutable: true}
        spec.replicas: {default: 1, validate: {minimum: 0}}
        spec.grace_seconds: {default: 900, validate: {minimum: 0}}
