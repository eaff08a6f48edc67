# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FarmHarvest
message: example.farm.v1.Harvest
legacyController: harvest-operator
