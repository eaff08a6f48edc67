kind: MetastoreService
message: google.cloud.metastore.v1.Service
acronyms: [GCS, URI]
fields:
  encryption_config.kms_key: {ref: {kind: KMSCryptoKey}}
  hive_metastore_config.kerberos_config.keytab.cloud_secret: {name: secretRef, ref: {kind: SecretManagerSecret}}
  labels: {}
  maintenance_window.hour_of_day: {moveTo: maintenanceWindow.hourOfDay.value}
  Secret.cloud_secret: {secret: false}
