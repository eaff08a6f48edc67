kind: DataplexMetadataJob
message: google.cloud.dataplex.v1.MetadataJob
acronyms: [URI]
extraFields:
  spec.labels: {type: {"*": string}, ignored: "labels come from metadata.labels, as in Config Connector"}
