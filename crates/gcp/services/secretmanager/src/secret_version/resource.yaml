kind: SecretManagerSecretVersion
message: google.cloud.secretmanager.v1.SecretVersion
crd: {optional: [secretData, secretRef], version: v1beta1}
identity: {legacyStatusField: name}
addedFields:
  secret_data: {description: The secret itself., type: bytes}
  version: {description: The number that the service assigned., text: "{id}"}
methods:
  create: {name: AddSecretVersion, request: {payload.data: {field: secret_data}}}
  delete: {name: DestroySecretVersion}
  routes:
    - {fields: [state], name: EnableSecretVersion, sets: ENABLED}
    - {fields: [state], name: DisableSecretVersion, sets: DISABLED}
softDelete: {field: state, values: [DESTROYED]}
# A secret with an alias for this version is not Ready until the version exists.
waitForReady: false
mockValues: {state: ENABLED}
fields:
  replication_status: {outputOnly: true}
  secret_data: {required: true, secret: true}
  state: {description: ENABLED or DISABLED. `enabled` takes its place., outputOnly: false, sentAfterCreate: true}
status:
  create_time: {also: [{moveTo: createTime}]}
  destroy_time: {also: [{moveTo: destroyTime}]}
  name: {also: [{moveTo: name}]}
  version: {moveTo: version}
extraFields:
  spec.deletionPolicy: {description: "What deleting the object does to the version: DELETE (the default), DISABLE or ABANDON."}
  spec.enabled: {description: Whether the version can be read., type: boolean}
  spec.isSecretDataBase64: {description: Whether secretData is decoded before it is sent., type: boolean}
