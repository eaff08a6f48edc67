kind: VillageKey
message: example.village.v1.Key
issuedSecret: {field: cut, key: cut.txt, inStatus: {field: cut, unless: cut-in-secret}}
fields:
  cut: {secret: true}
extraFields:
  status.cut: {description: "The cut in base64, if the annotation cut-in-secret was false."}
