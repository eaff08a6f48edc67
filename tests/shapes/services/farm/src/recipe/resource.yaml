kind: FarmRecipe
message: example.farm.v1.Recipe
addedFields:
  text: {type: bytes}
  version: {text: "{id}"}
methods:
  create: {name: AddRecipe, request: {payload: {field: text}}}
  delete: {name: DestroyRecipe}
  routes:
    - {fields: [state], name: EnableRecipe, sets: ENABLED}
    - {fields: [state], name: DisableRecipe, sets: DISABLED}
softDelete: {field: state, values: [DESTROYED]}
mockValues: {state: ENABLED}
fields:
  text: {secret: true, required: true}
  state: {outputOnly: false, sentAfterCreate: true}
