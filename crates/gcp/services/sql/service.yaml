# yaml-language-server: $schema=../../.krmgen/service.schema.json
transport: rest
dependencies: {getrandom: "0.4"}
defaults:
  crd: {version: v1beta1}
  busy:
    - {code: ABORTED, message: not in an appropriate state}
