kind: VisionProduct
message: google.cloud.vision.v1.Product
extraFields:
  status.observedState: {type: json}
