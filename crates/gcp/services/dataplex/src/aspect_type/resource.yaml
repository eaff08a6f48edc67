kind: DataplexAspectType
message: google.cloud.dataplex.v1.AspectType
crd:
  optional: [metadataTemplate, metadataTemplate.enumValues.index, metadataTemplate.enumValues.name, metadataTemplate.name, metadataTemplate.type]
acronyms: [ID]
fields:
  metadata_template.array_items: {type: json}
  metadata_template.map_items: {type: json}
  metadata_template.record_fields: {itemType: json}
status: {etag: {}}
