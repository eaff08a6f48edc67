# yaml-language-server: $schema=../../.krmgen/service.schema.json
# The service's `endpoint`, and `defaults` for its kinds, where the protos do not say.
