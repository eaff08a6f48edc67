kind: VillageHall
message: example.village.v1.Hall
fields:
  notices: {omit: internal, because: each is a VillageNotice}
  bookings: {omit: internal, because: each is a VillageBooking}
