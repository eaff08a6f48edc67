# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: RadioStation
message: radio.v1.Station
