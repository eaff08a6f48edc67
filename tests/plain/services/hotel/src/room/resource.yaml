# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: HotelRoom
message: hotel.v1.Room
