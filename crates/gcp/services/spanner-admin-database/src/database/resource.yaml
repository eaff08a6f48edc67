kind: SpannerDatabase
message: google.spanner.admin.database.v1.Database
crd: {flatStatus: true, group: spanner, version: v1beta1}
identity: {id: client, sentAtCreate: false, variables: {instance: {ref: {kind: SpannerInstance}}}}
addedFields:
  ddl:
    appendOnly: true
    description: Statements to run in the database, each once. An edit may only add to the end.
    type: strings
methods:
  create:
    request:
      create_statement:
        textBy: {spec: databaseDialect, cases: {POSTGRESQL: 'CREATE DATABASE "{id}"'}, otherwise: "CREATE DATABASE `{id}`"}
      extra_statements: none
      proto_descriptors: none
  delete: {name: DropDatabase}
  routes:
    - fields: [version_retention_period]
      name: UpdateDatabaseDdl
      request:
        statements:
          textBy:
            spec: databaseDialect
            cases:
              POSTGRESQL: ALTER DATABASE "{id}" SET spanner.version_retention_period TO '{version_retention_period}'
            otherwise: ALTER DATABASE `{id}` SET OPTIONS (version_retention_period = '{version_retention_period}')
    - {fields: [ddl], name: UpdateDatabaseDdl, request: {statements: {field: ddl}}}
mockValues: {version_retention_period: 1h}
fields:
  database_dialect: {immutable: true, outputOnly: false}
  enable_drop_protection: {sentAfterCreate: true}
  encryption_config: {immutable: true, outputOnly: false}
  encryption_config.kms_key_name: {name: kmsKeyRef, ref: {kind: KMSCryptoKey}}
  version_retention_period: {outputOnly: false, sentAfterCreate: true}
