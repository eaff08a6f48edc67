# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FirestoreDocument
message: google.firestore.v1.Document
identity:
  patterns: ["projects/{project}/databases/{database}/documents/{collection}/{document}"]
  id: client
  variables:
    database: {ref: {kind: FirestoreDatabase}}
    collection: {ref: false, required: false}
methods:
  create:
    request:
      parent: {text: "projects/{project}/databases/{database}/documents"}
      collection_id: {variable: collection}
  # With no mask the document is replaced. The condition keeps an update from creating one.
  update: {request: {update_mask: none, current_document.exists: {value: true}}}
  list: false
fields:
  fields:
    itemType: json
    manual: true
    schemaless: true
    description: 'Plain JSON, by field name. A value of another type is as in {"$value": {"timestampValue": "2030-01-01T00:00:00Z"}}.'
