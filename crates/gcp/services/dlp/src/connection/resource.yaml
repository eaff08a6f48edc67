kind: DLPConnection
message: google.privacy.dlp.v2.Connection
acronyms: [IAM, SQL]
fields:
  cloud_sql.username_password.password_secret_version_name: {name: secretRef, ref: {kind: SecretManagerSecretVersion}}
status: {name: {}}
