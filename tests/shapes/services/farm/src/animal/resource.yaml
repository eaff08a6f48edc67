kind: FarmAnimal
message: example.farm.v1.Animal
identity: {uniqueKey: [ear_tag]}
mask: {prefix: animal.}
labels: {serviceKeys: [farm-*]}
fields:
  labels: {}
