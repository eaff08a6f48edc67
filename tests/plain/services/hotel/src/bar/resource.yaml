# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: HotelBar
message: hotel.v1.Bar
