kind: VertexAIIndex
message: google.cloud.aiplatform.v1.Index
crd: {group: vertexai, otherVersions: [v1beta1]}
identity: {variables: {location: {name: region}}, legacyStatusField: observedState.name}
fields:
  metadata: {sentOnlyOnEdit: true}
status: {index_stats: {type: list}, index_stats.vectors_count: {type: string}, metadata_schema_uri: {}, name: {}}
