# yaml-language-server: $schema=../../.krmgen/service.schema.json
