# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FarmPermit
message: example.farm.v1.Permit
identity: {variables: {county: {name: county, whole: true, ref: {format: "{id}"}}}}
methods:
  get: {name: ListPermits}
fields:
  holders: {choices: [{name: handRef, ref: {kind: FarmHand, format: "{id}"}}, {name: guest}]}
  hours: {entries: {key: handRef, value: hours, ref: {kind: FarmHand}}}
