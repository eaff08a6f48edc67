kind: IAMServiceAccount
message: google.iam.admin.v1.ServiceAccount
crd: {flatStatus: true, group: iam, version: v1beta1}
identity: {idTemplate: "{id}@{project}.iam.gserviceaccount.com", legacyStatusField: name}
addedFields:
  member: {description: The account as a policy names it., text: "serviceAccount:{email}"}
methods:
  update: {name: PatchServiceAccount}
  routes:
    - {fields: [disabled], name: DisableServiceAccount, sets: true}
    - {fields: [disabled], name: EnableServiceAccount, sets: false}
createGraceSeconds: 60
mockValues: {email: "{id}", oauth2_client_id: "{number}", project_id: "{project}", unique_id: "{number}"}
fields:
  disabled: {outputOnly: false, sentAfterCreate: true}
status: {name: {}}
