# yaml-language-server: $schema=.krmgen/krmgen.schema.json
domain: example.com
manager:
  name: temporal-operator
protos:
  descriptorSets: [reflected.binpb]
runtime:
  path: ../../..
members: [trials]
