kind: FarmSettings
message: example.farm.v1.Settings
crd: {plural: farmsettings}
acronyms: [URL]
fields:
  title: {name: farmName, required: true, description: What the sign at the gate says.}
  phone: {moveTo: contact.phone}
  budget: {type: string}
  lucky_numbers: {itemType: string}
  motto: {type: text}
  organic: {type: boolean}
  main_gate: {type: list}
  owners: {name: owner, type: single}
  gates: {entries: {key: side}}
  prices: {entries: {key: product, value: cents}}
  fence: {name: fenceVolts, unwrap: volts}
  spare_fence: {type: json}
  debug_info: {omit: internal, because: only the service's owners can read it}
  milking_time: {type: string, manual: true}
  crops: {unordered: true}
  licence: {immutable: true}
  rating: {outputOnly: true}
  vet_pin: {unreadable: true}
status:
  title: {name: signText}
extraFields:
  spec.legacyMode: {type: boolean, ignored: the service no longer has modes}
  spec.moat: {type: boolean, unsupported: the API cannot dig one}
