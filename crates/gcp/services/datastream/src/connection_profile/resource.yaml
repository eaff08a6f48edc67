kind: DatastreamConnectionProfile
message: google.cloud.datastream.v1.ConnectionProfile
acronyms: [ASM, IP, SSH, SSL]
fields:
  bigquery_profile: {name: bigQueryProfile}
  forward_ssh_connectivity.password: {basicAuth: {name: secretRef, username: username}}
  forward_ssh_connectivity.private_key: {type: string}
  labels: {}
  mysql_profile: {name: mySQLProfile}
  mysql_profile.password: {basicAuth: {name: secretRef, username: username}}
  oracle_profile.oracle_asm_config.password: {basicAuth: {name: secretRef, username: username}}
  oracle_profile.password: {basicAuth: {name: secretRef, username: username}}
  oracle_profile.secret_manager_stored_password: {name: secretManagerSecretRef, ref: {kind: SecretManagerSecret}}
  sql_server_profile.password: {basicAuth: {name: secretRef, username: username}}
status:
  mysql_profile: {name: mySQLProfile}
