# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: QuarryPit
message: quarry.v1.Pit
