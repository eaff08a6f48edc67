# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FarmMeter
message: example.farm.v1.Meter
identity: {id: client, idForm: escaped, fields: {name: id}}
fields:
  # The proto is wrong to require it, and the mock must take our word.
  unit: {required: false}
