# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FarmBreed
message: example.farm.v1.Breed
crd: {clusterScoped: true}
