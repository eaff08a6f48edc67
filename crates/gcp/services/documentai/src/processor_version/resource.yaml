# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: DocumentAIProcessorVersion
message: google.cloud.documentai.v1.ProcessorVersion
crd: {version: v1beta1, otherVersions: [v1alpha1]}
acronyms: [ID]
identity: {id: server}
methods:
  create: {name: TrainProcessorVersion}
health:
  # Training is the task. Whether the result is deployed is not this kind's to say.
  category: task
  states: {CREATING: TaskRunning, DEPLOYED: Completed, DEPLOYING: Completed, UNDEPLOYED: Completed, UNDEPLOYING: Completed}
status:
  create_time: {name: create_time}
  document_schema: {name: document_schema}
  gen_ai_model_info: {name: gen_ai_model_info}
  google_managed: {name: google_managed}
  latest_evaluation: {name: latest_evaluation}
  model_type: {name: model_type}
  satisfies_pzi: {name: satisfies_pzi}
  satisfies_pzs: {name: satisfies_pzs}
extraFields:
  spec.deprecationInfo:
    type: {deprecationTime: string, replacementProcessorVersion: string}
    ignored: the service sets it
  spec.kmsKeyNameRef: {type: ref, unsupported: &key a version has the key of its processor}
  spec.kmsKeyVersionNameRef: {type: ref, unsupported: *key}
