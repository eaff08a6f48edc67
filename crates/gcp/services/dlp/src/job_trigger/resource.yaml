kind: DLPJobTrigger
message: google.privacy.dlp.v2.JobTrigger
crd: {flatStatus: true, version: v1beta1}
addedFields:
  location_id: {description: The location in the resource's name., text: "{location}"}
methods:
  create: {request: {location_id: none}}
fields:
  BigQueryTable.dataset_id: {name: datasetRef, ref: {format: "{id}", kind: BigQueryDataset}}
  BigQueryTable.project_id: {name: projectRef, ref: {format: "{id}", kind: Project}}
  BigQueryTable.table_id: {name: tableRef, ref: {format: "{id}", kind: BigQueryTable}}
  inspect_job.actions.job_notification_emails: {type: json}
  inspect_job.actions.pub_sub.topic: {ref: {kind: PubSubTopic}}
  inspect_job.actions.publish_findings_to_cloud_data_catalog: {type: json}
  inspect_job.actions.publish_summary_to_cscc: {type: json}
  inspect_job.actions.publish_to_stackdriver: {type: json}
  inspect_job.inspect_config.custom_info_types.stored_type.name: {ref: true}
  inspect_job.inspect_config.custom_info_types.surrogate_type: {type: json}
  inspect_job.inspect_template_name: {ref: {kind: DLPInspectTemplate}}
  inspect_job.storage_config.cloud_storage_options.file_set.regex_file_set.bucket_name: {ref: {kind: StorageBucket}}
  inspect_job.storage_config.datastore_options.partition_id.project_id: {name: projectRef, ref: {format: "{id}", kind: Project}}
  triggers.manual: {type: json}
extraFields:
  spec.inspectJob.actions.saveFindings.outputConfig.dlpStorage: {type: json, unsupported: the API has no such output}
