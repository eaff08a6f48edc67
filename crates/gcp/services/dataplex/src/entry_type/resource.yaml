kind: DataplexEntryType
message: google.cloud.dataplex.v1.EntryType
status: {etag: {}}
