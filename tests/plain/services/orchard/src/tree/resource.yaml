# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: OrchardTree
message: orchard.v1.Tree
