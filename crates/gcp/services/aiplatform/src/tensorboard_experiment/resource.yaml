kind: VertexAITensorboardExperiment
message: google.cloud.aiplatform.v1beta1.TensorboardExperiment
crd: {group: vertexai}
identity: {variables: {location: {}, project: {}}}
fields: {labels: {}}
status: {name: {}}
