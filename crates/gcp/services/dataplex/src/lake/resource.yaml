kind: DataplexLake
message: google.cloud.dataplex.v1.Lake
fields:
  metastore.service: {ref: {kind: MetastoreService}}
