# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: HotelTowel
message: hotel.v1.Towel
