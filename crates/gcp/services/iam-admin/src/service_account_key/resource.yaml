kind: IAMServiceAccountKey
message: google.iam.admin.v1.ServiceAccountKey
crd: {flatStatus: true, group: iam, version: v1beta1}
identity:
  id: server
  legacyStatusField: name
  parentIdTemplate: "{id}@{project}.iam.gserviceaccount.com"
  variables:
    service_account: {ref: {kind: IAMServiceAccount, valueFrom: [status.externalRef, status.name]}}
methods:
  get: {request: {public_key_type: {spec: publicKeyType}}}
createGraceSeconds: 60
mockValues: {key_origin: GOOGLE_PROVIDED, key_type: USER_MANAGED}
fields:
  disabled: {outputOnly: true}
  key_origin: {outputOnly: true}
  key_type: {outputOnly: true}
  private_key_data: {outputOnly: true, secret: true}
  private_key_type: {unreadable: true}
  public_key_data: {name: publicKey, outputOnly: true}
  valid_after_time: {name: validAfter, outputOnly: true}
  valid_before_time: {name: validBefore, outputOnly: true}
status: {name: {}}
extraFields:
  spec.publicKeyData: {unsupported: a key of your own cannot be uploaded}
  status.privateKey: {description: Never filled. Anyone who can read the object would have the key.}
