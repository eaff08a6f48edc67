# The service's `endpoint`, and `defaults` for its kinds, where the protos do not say.
