kind: FarmSilo
message: example.farm.v1.Silo
crd:
  description: A tower for grain.
  externalDocs: {url: "https://example.com/silos"}
  strict: true
  otherVersions: [v1alpha0]
  deprecatedVersions: {v1alpha0: use v1alpha1 for silos}
  printerColumns:
    - {name: North, jsonPath: ".spec.hatches[?(@.side=='north')].width", priority: 1}
  scale:
    specReplicasPath: .spec.bins
    statusReplicasPath: .status.observedState.bins
    labelSelectorPath: .spec.selector
messages:
  Silo.Range:
    rules:
      - rule: "!has(self.low) || !has(self.high) || self.low <= self.high"
        message: must not be above high
        reason: FieldValueForbidden
        fieldPath: .low
fields:
  bins: {column: true}
  fill: {validate: {minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: true}}
  tonnes: {validate: {multipleOf: 5}}
  grain: {validate: {enum: true}}
  paint:
    description: The colour of its walls.
    externalDocs: {url: "https://example.com/paints", description: The colour chart}
    default: grey
    validate: {enum: [grey, green]}
  keeper: {validate: {format: email, pattern: 'example\.com$', minLength: 15, maxLength: 20}}
  crops: {validate: {minItems: 2, maxItems: 3}}
  marks: {validate: {maxItems: 1}}
  hatches: {listKey: [side], validate: {maxItems: 4}}
  hatches.width: {default: 60}
  Silo.Range.high: {validate: {maximum: 100}}
  humidity.high: {validate: {minimum: 10}}
  humidity: {validate: {rules: [{rule: has(self.low), message: needs a low}]}}
  height: {validate: {rules: [{rule: self > oldSelf, message: can only grow}]}}
  footing: {preserveUnknownFields: true}
  monitor: {embeddedResource: true}
status:
  bins: {}
