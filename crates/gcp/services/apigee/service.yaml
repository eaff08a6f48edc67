# yaml-language-server: $schema=../../.krmgen/service.schema.json
defaults:
  crd: {version: v1beta1}
  identity: {fields: {name: id}}
