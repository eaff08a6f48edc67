# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FarmPlot
message: example.farm.v1.Plot
