kind: FarmPasture
message: example.farm.v1.Pasture
methods: {undelete: true}
