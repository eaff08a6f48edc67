# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: CampusQuota
message: campus.v1.Quota
