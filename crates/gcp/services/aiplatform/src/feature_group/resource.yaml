kind: VertexAIFeatureGroup
message: google.cloud.aiplatform.v1beta1.FeatureGroup
crd: {group: vertexai, optional: [bigQuery.bigQuerySource, bigQuery.bigQuerySource.inputURI]}
acronyms: [ID, URI]
mask: {only: [labels, description, big_query]}
fields: {labels: {}}
