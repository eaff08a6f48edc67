# yaml-language-server: $schema=../../.krmgen/service.schema.json
transport: rest
defaults:
  crd: {flatStatus: true, version: v1beta1}
  identity: {id: client, sentAtCreate: true}
