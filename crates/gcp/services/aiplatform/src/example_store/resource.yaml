kind: VertexAIExampleStore
message: google.cloud.aiplatform.v1beta1.ExampleStore
crd: {group: vertexai, optional: [exampleStoreConfig.vertexEmbeddingModel]}
identity: {id: client}
fields:
  example_store_config.vertex_embedding_model: {immutable: true}
