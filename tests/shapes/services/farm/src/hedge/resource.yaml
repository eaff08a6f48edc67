# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FarmHedge
message: example.farm.v1.Hedge
identity: {id: client, fields: {name: id}}
methods:
  create: {name: Insert}
