# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: HotelSafe
message: hotel.v1.Safe
