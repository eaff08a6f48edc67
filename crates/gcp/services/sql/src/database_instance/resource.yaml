# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: SQLInstance
message: google.cloud.sql.v1beta4.DatabaseInstance
crd: {flatStatus: true}
identity: {id: client, fields: {name: id}}
# The service does not check the `etag`.
token: settings.settings_version
labels: {field: settings.user_labels}
addedFields:
  clone_bin_log_file_name: {description: The binary log up to which the source is cloned.}
  clone_bin_log_position: {description: The offset in that log.}
  clone_database_names: {description: "For SQL Server, the only databases to clone.", type: strings}
  clone_point_in_time: {description: "The moment up to which the source is cloned, in RFC 3339."}
  clone_source: {description: The instance of which this one starts as a copy.}
  first_ip_address: {description: The first of its addresses.}
  private_ip_address: {description: Its address in the private network.}
  public_ip_address: {description: Its public address.}
methods:
  create: {name: Insert}
  update: {name: Update}
  delete: {request: {enable_final_backup: none}}
  # The service takes each of these only in a call of its own. A stopped instance takes nothing but its start.
  routes:
    - fields: [settings.activation_policy]
      name: Patch
      sets: ALWAYS
      request: {body: none, body.settings.activation_policy: {field: settings.activation_policy}}
    - fields: [database_version]
      name: Patch
      request: {body: none, body.database_version: {field: database_version}}
    - fields: [maintenance_version]
      name: Patch
      request: {body: none, body.maintenance_version: {field: maintenance_version}}
    - fields: [settings.edition]
      name: Patch
      request:
        body: none
        body.settings.data_cache_config: {field: settings.data_cache_config}
        body.settings.edition: {field: settings.edition}
        body.settings.tier: {field: settings.tier}
  extra: [Clone]
busy:
  - {code: INVALID_ARGUMENT, message: not valid for a replication master}
health:
  category: workload
  states: {PENDING_DELETE: Down, RUNNABLE: Healthy}
mockValues:
  connection_name: "{project}:{region}:{id}"
  self_link: "https://sqladmin.googleapis.com/sql/v1beta4/projects/{project}/instances/{id}"
  service_account_email_address: "p-{projectNumber}-{number}@gcp-sa-cloud-sql.iam.gserviceaccount.com"
fields:
  clone_bin_log_file_name: {immutable: true, moveTo: cloneSource.binLogCoordinates.binLogFileName}
  clone_bin_log_position: {immutable: true, moveTo: cloneSource.binLogCoordinates.binLogPosition, type: integer}
  clone_database_names: {immutable: true, moveTo: cloneSource.databaseNames}
  clone_point_in_time: {immutable: true, moveTo: cloneSource.pointInTime}
  clone_source:
    immutable: true
    moveTo: cloneSource.sqlInstanceRef
    ref: {kind: SQLInstance, format: "{projects}:{instances}", valueFrom: &name [status.externalRef, status.selfLink]}
  disk_encryption_configuration.kms_key_name: {immutable: true, moveTo: encryptionKMSCryptoKeyRef, ref: {kind: KMSCryptoKey}}
  instance_type: {immutable: true}
  maintenance_version: {sentAfterCreate: true}
  master_instance_name: {immutable: true, ref: {kind: SQLInstance, format: "{projects}:{instances}", valueFrom: *name}}
  on_premises_configuration.client_key: {unreadable: true}
  on_premises_configuration.password: {unreadable: true}
  region: {immutable: true}
  replica_configuration: {immutable: true}
  replica_configuration.mysql_replica_configuration: {unreadable: true}
  replica_configuration.mysql_replica_configuration.ca_certificate: {moveTo: replicaConfiguration.caCertificate}
  replica_configuration.mysql_replica_configuration.client_certificate: {moveTo: replicaConfiguration.clientCertificate}
  replica_configuration.mysql_replica_configuration.client_key: {moveTo: replicaConfiguration.clientKey}
  replica_configuration.mysql_replica_configuration.connect_retry_interval: {moveTo: replicaConfiguration.connectRetryInterval}
  replica_configuration.mysql_replica_configuration.dump_file_path: {moveTo: replicaConfiguration.dumpFilePath}
  replica_configuration.mysql_replica_configuration.master_heartbeat_period: {moveTo: replicaConfiguration.masterHeartbeatPeriod}
  replica_configuration.mysql_replica_configuration.password: {moveTo: replicaConfiguration.password}
  replica_configuration.mysql_replica_configuration.ssl_cipher: {moveTo: replicaConfiguration.sslCipher}
  replica_configuration.mysql_replica_configuration.username: {moveTo: replicaConfiguration.username}
  replica_configuration.mysql_replica_configuration.verify_server_certificate: {moveTo: replicaConfiguration.verifyServerCertificate}
  replication_cluster.failover_dr_replica_name: {ref: {kind: SQLInstance, format: "{id}", valueFrom: *name}, sentAfterCreate: true}
  root_password: {immutable: true, unreadable: true}
  settings: {required: true}
  settings.backup_configuration: {onRemove: keep}
  settings.collation: {immutable: true}
  settings.data_disk_size_gb: {name: diskSize}
  settings.data_disk_type: {immutable: true, name: diskType}
  settings.database_flags: {listKey: [name]}
  settings.deny_maintenance_periods: {name: denyMaintenancePeriod, type: single}
  settings.edition: {createDefault: ENTERPRISE}
  settings.ip_configuration.authorized_networks: {listKey: [value]}
  settings.ip_configuration.ipv4_enabled: {onRemove: keep}
  settings.ip_configuration.private_network:
    onRemove: keep
    ref: {kind: ComputeNetwork, expand: "projects/{project}/global/networks/{network}"}
  settings.ip_configuration.psc_config: {type: list}
  settings.ip_configuration.psc_config.allowed_consumer_projects: {unordered: true}
  settings.ip_configuration.require_ssl: {onRemove: keep}
  settings.ip_configuration.ssl_mode: {onRemove: keep}
  settings.location_preference: {onRemove: keep}
  settings.sql_server_audit_config.bucket: {ref: {kind: StorageBucket, format: "gs://{id}"}}
  settings.storage_auto_resize: {name: diskAutoresize}
  settings.storage_auto_resize_limit: {name: diskAutoresizeLimit}
  settings.tier: {required: true}
  settings.time_zone: {immutable: true}
  # The protos do not say what only the service sets.
  backend_type: &output {outputOnly: true}
  connection_name: *output
  disk_encryption_status: *output
  failover_replica: *output
  gce_zone: *output
  gemini_config: *output
  ip_addresses: *output
  out_of_disk_report: *output
  replica_names: *output
  satisfies_pzs: *output
  scheduled_maintenance: *output
  secondary_gce_zone: *output
  self_link: *output
  server_ca_cert: *output
  service_account_email_address: *output
  state: *output
  suspension_reason: *output
  PscAutoConnectionConfig.consumer_network_status: *output
  PscAutoConnectionConfig.ip_address: *output
  PscAutoConnectionConfig.status: *output
  first_ip_address: &derived {outputOnly: true, unreadable: false}
  private_ip_address: *derived
  public_ip_address: *derived
  current_disk_size: &deprecated {omit: internal, because: it is deprecated}
  etag: *deprecated
  ipv6_address: *deprecated
  max_disk_size: *deprecated
  settings.authorized_gae_applications: *deprecated
  settings.crash_safe_replication_enabled: *deprecated
  kind: &constant {omit: internal, because: it only names the type of its message}
  AclEntry.kind: *constant
  BackupConfiguration.kind: *constant
  DiskEncryptionConfiguration.kind: *constant
  DiskEncryptionStatus.kind: *constant
  LocationPreference.kind: *constant
  MaintenanceWindow.kind: *constant
  MySqlReplicaConfiguration.kind: *constant
  OnPremisesConfiguration.kind: *constant
  ReplicaConfiguration.kind: *constant
  Settings.kind: *constant
  SqlActiveDirectoryConfig.kind: *constant
  SqlServerAuditConfig.kind: *constant
  SqlServerEntraIdConfig.kind: *constant
  SslCert.kind: *constant
  include_replicas_for_major_version_upgrade: &action {omit: notYetTriaged, because: it asks for an action and describes no state}
  switch_transaction_logs_to_cloud_storage_enabled: *action
status:
  instance_type: {}
  ip_addresses: {name: ipAddress}
  replication_cluster: {moveTo: observedState.replicationCluster}
  settings.data_disk_size_gb: {moveTo: observedState.diskSize}
extraFields:
  spec.settings.authorizedGaeApplications: {ignored: only instances of the first generation had it, type: [string]}
  spec.settings.crashSafeReplication: {ignored: only instances of the first generation had it, type: boolean}
