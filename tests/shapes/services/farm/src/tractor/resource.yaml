kind: FarmTractor
message: example.farm.v1.Tractor
fields:
  tools: {listKey: [id]}
  notes: {serviceKeys: [farm-*]}
  plate: {onRemove: keep, validate: {pattern: "^[A-Z0-9]+$"}}
  shelter: {ref: {kind: FarmBarn, otherKinds: [Garage]}}
  destination:
    name: pastureDestinationRef
    ref: {kind: FarmPasture}
    also: [{name: garageDestinationRef, ref: {kind: Garage}}]
  home_pasture: {ref: {kind: FarmPasture, format: "{id}"}, resourceName: false}
  spare: {expand: "projects/{project}/tractors/{tractor}"}
  ignition_code: {secret: true}
  radio.password: {basicAuth: {name: secretRef, username: username}}
  alarm_pin: {secret: true, type: string}
