kind: DatastreamConnectionProfile
message: google.cloud.datastream.v1.ConnectionProfile
acronyms: [ASM, IP, SSH, SSL]
methods:
  update: {request: {force: {spec: force}}}
fields:
  bigquery_profile: {name: bigQueryProfile}
  forward_ssh_connectivity.password: {basicAuth: {name: secretRef, username: username}}
  forward_ssh_connectivity.private_key: {type: string}
  labels: {}
  mysql_profile: {name: mySQLProfile}
  mysql_profile.password: {basicAuth: {name: secretRef, username: username}}
  oracle_profile.oracle_asm_config.password: {basicAuth: {name: secretRef, username: username}}
  oracle_profile.password: {basicAuth: {name: secretRef, username: username}}
  oracle_profile.secret_manager_stored_password: {name: secretManagerSecretRef, onRemove: reset, ref: {kind: SecretManagerSecret}}
  sql_server_profile.password: {basicAuth: {name: secretRef, username: username}}
  oracle_profile.oracle_asm_config.secret_manager_stored_password: {onRemove: reset}
  mysql_profile.secret_manager_stored_password: {onRemove: reset}
  postgresql_profile.secret_manager_stored_password: {onRemove: reset}
  sql_server_profile.secret_manager_stored_password: {onRemove: reset}
  mongodb_profile.secret_manager_stored_password: {onRemove: reset}
  salesforce_profile.user_credentials.secret_manager_stored_password: {onRemove: reset}
  mongodb_profile.ssl_config.secret_manager_stored_client_key: {onRemove: reset}
  salesforce_profile.user_credentials.secret_manager_stored_security_token: {onRemove: reset}
  salesforce_profile.oauth2_client_credentials.secret_manager_stored_client_secret: {onRemove: reset}
status:
  mysql_profile: {name: mySQLProfile}
