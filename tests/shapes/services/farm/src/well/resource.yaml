# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FarmWell
message: example.farm.v1.Well
outputs: true
health:
  graceSeconds: 1
  states: {DRY: Down}
fields:
  taps.key: {secret: true}
