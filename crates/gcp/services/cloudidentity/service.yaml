# yaml-language-server: $schema=../../.krmgen/service.schema.json
defaults:
  crd: {flatStatus: true, version: v1beta1}
  absent: [{code: PERMISSION_DENIED, message: may not exist}]
  fields: {EntityKey.id: {required: true}}
  createGraceSeconds: 60
