kind: VertexAITrainingPipeline
message: google.cloud.aiplatform.v1.TrainingPipeline
crd:
  group: aiplatform
  optional: [encryptionSpec.kmsKeyRef, inputDataConfig.bigqueryDestination.outputURI, inputDataConfig.datasetID, inputDataConfig.filterSplit.testFilter, inputDataConfig.filterSplit.trainingFilter, inputDataConfig.filterSplit.validationFilter, inputDataConfig.gcsDestination.outputURIPrefix, inputDataConfig.predefinedSplit.key, inputDataConfig.stratifiedSplit.key, inputDataConfig.timestampSplit.key, modelToUpload.baseModelSource.genieSource.baseModelURI, modelToUpload.baseModelSource.modelGardenSource.publicModelName, modelToUpload.containerSpec.env.name, modelToUpload.containerSpec.env.value, modelToUpload.containerSpec.imageURI, modelToUpload.displayName, modelToUpload.encryptionSpec.kmsKeyRef, modelToUpload.explanationSpec.metadata.inputs, modelToUpload.explanationSpec.metadata.outputs, modelToUpload.explanationSpec.parameters, modelToUpload.explanationSpec.parameters.examples.exampleGCSSource.gcsSource.uris, modelToUpload.explanationSpec.parameters.integratedGradientsAttribution.stepCount, modelToUpload.explanationSpec.parameters.sampledShapleyAttribution.pathCount, modelToUpload.explanationSpec.parameters.xraiAttribution.stepCount]
acronyms: [GCS, ID, URI]
methods: {extra: [CancelTrainingPipeline]}
fields:
  EncryptionSpec.kms_key_name: {ref: {kind: KMSCryptoKey}}
  labels: {}
  model_id: {also: [{name: modelRef, ref: true}]}
  model_to_upload.pipeline_job: {expand: "projects/{project}/locations/{location}/pipelineJobs/{pipeline_job}"}
status: {name: {}}
extraFields:
  spec.modelToUpload.location: {ignored: the model goes where the pipeline is}
  spec.modelToUpload.projectRef: {type: ref, ignored: the model goes where the pipeline is}
  spec.modelToUpload.resourceID: {unsupported: no field of the API is known to take it}
