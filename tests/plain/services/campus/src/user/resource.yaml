# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: CampusUser
message: campus.v1.User
