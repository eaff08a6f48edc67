kind: AwkwardManual
message: awkward.v1.Manual
fields:
  first: {manual: true}
  last: {manual: true}
  limit: {manual: true}
  load: {manual: true}
