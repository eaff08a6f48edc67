kind: DataCatalogEntryGroup
message: google.cloud.datacatalog.v1.EntryGroup
absent: [{code: PERMISSION_DENIED, message: No permission to get Entry Group}]
