kind: FirestoreDatabase
message: google.firestore.admin.v1.Database
crd: {group: firestore, otherVersions: [v1alpha1], version: v1beta1}
acronyms: [ID]
fields:
  cmek_config: {immutable: true}
  location_id: {immutable: true}
  type: {createDefault: FIRESTORE_NATIVE}
status: {etag: {}}
