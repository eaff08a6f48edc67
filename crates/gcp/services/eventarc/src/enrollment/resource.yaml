kind: EventarcEnrollment
message: google.cloud.eventarc.v1.Enrollment
fields:
  destination: {ref: true}
  labels: {}
status: {etag: {}}
