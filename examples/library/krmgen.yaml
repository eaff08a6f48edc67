# yaml-language-server: $schema=.krmgen/krmgen.schema.json
domain: example.com
protos:
  paths: [protos]
runtime:
  path: ../..
