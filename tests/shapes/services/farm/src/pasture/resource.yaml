kind: FarmPasture
message: example.farm.v1.Pasture
