# The service's `endpoint`, and `defaults` for its kinds, where the protos do not say.
regionalEndpoint: "{location}-automl.googleapis.com"
regionalEndpointExcept: [us-central1]
