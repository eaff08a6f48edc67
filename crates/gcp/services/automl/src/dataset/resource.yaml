kind: AutoMLDataset
message: google.cloud.automl.v1.Dataset
fields:
  image_object_detection_dataset_metadata: {type: json}
  labels: {}
  text_extraction_dataset_metadata: {type: json}
status: {etag: {}}
