kind: FirestoreBackupSchedule
message: google.firestore.admin.v1.BackupSchedule
crd: {group: firestore}
status: {name: {}}
