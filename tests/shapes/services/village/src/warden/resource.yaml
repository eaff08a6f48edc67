kind: VillageWarden
message: example.village.v1.Warden
softDelete: {field: deleted}
status:
  email: {}
