kind: EventarcChannel
message: google.cloud.eventarc.v1.Channel
fields:
  crypto_key_name: {name: kmsKeyRef}
  provider: {ref: true}
