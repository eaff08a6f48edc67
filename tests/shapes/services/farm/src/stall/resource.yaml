kind: FarmStall
message: example.farm.v1.Stall
regionalEndpoint: true
absent: [{code: PERMISSION_DENIED, message: or it may not exist}]
softDelete: {field: demolished}
methods:
  poll: CheckDemolition
  list:
    request: {show_deleted: {value: true}}
