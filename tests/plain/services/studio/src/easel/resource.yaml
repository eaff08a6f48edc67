# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: StudioEasel
message: studio.v1.Easel
