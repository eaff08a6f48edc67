kind: AwkwardMoved
message: awkward.v1.Moved
fields:
  engine.belt.width: {moveTo: beltWidth}
  engine.power: {moveTo: body.power}
  colour: {moveTo: body.paint.colour}
  seats: {moveTo: cabin.seats}
  spare.doors: {name: hatches}
  wheels.tyre.width: {moveTo: wheels.width}
  stock.spokes: {moveTo: stock.hub.spokes}
  electric.power: {moveTo: kilowatts}
  only.width: {moveTo: onlyWidth}
  serial: {moveTo: serial}
  fitted.hours: {moveTo: observedState.hours}
status:
  seats: {name: seatCount, type: string}
  spare.shape: {}
extraFields:
  spec.note: {description: For people only.}
  spec.cabin.heated: {type: boolean, unsupported: the API has no such field}
  spec.wheels.tag: {type: {"*": [integer]}, ignored: the API dropped it}
  spec.owner: {type: {tenantRef: ref, share: number, data: json}}
  status.legacyState: {}
