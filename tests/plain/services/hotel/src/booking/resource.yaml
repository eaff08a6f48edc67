# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: HotelBooking
message: hotel.v1.Booking
