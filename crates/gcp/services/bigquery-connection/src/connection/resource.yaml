kind: BigQueryConnectionConnection
message: google.cloud.bigquery.connection.v1.Connection
crd: {group: bigqueryconnection, otherVersions: [v1alpha1], requireSpec: false, version: v1beta1}
acronyms: [ID, SQL]
mask: {leaves: [aws, azure]}
fields:
  cloud_spanner.database: {ref: {kind: SpannerDatabase}}
  cloud_sql.credential.password: {basicAuth: {name: secretRef, username: username}}
  cloud_sql.database: {ref: {kind: SQLDatabase}}
  cloud_sql.instance_id: {name: instanceRef, ref: {kind: SQLInstance}}
  spark.metastore_service_config: {name: metastoreService}
  spark.spark_history_server_config: {name: sparkHistoryServer}
  spark.spark_history_server_config.dataproc_cluster: {ref: {kind: DataprocCluster}}
status: {aws: {}, azure.redirect_uri: {}, description: {}, friendly_name: {}}
