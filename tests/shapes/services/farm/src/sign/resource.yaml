# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FarmSign
message: example.farm.v1.Sign
identity: {fields: {name: id}}
