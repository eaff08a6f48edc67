# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: FerryRoute
message: ferry.v1.Route
