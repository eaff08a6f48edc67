kind: FarmUtility
message: example.farm.v1.Utility
methods:
  create: {name: EnableUtility}
  delete: {name: DisableUtility}
absentWhen: {field: state, values: [DISABLED]}
shared: true
annotations:
  disable-on-destroy: {"true": nothing, "false": abandon}
  metered: {"true": {ignored: no meter can be fitted}, "false": nothing}
