# yaml-language-server: $schema=../../.krmgen/service.schema.json
defaults:
  crd: {group: compute, version: v1beta1}
