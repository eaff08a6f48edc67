# yaml-language-server: $schema=.krmgen/krmgen.schema.json
domain: census.example.com
manager:
  name: census-operator
protos:
  paths: [protos]
standalone:
  output: src/api
  kinds:
    Census:
      statusMessage: example.census.v1.Tally
      crd:
        printerColumns:
          - {name: ConfigMaps, jsonPath: .status.configMaps, type: integer}
