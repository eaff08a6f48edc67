kind: VillageBooking
message: example.village.v1.Booking
part: {of: VillageHall, key: day}
methods:
  create: {name: AddBooking}
  update: {name: ChangeBooking}
  delete: {name: RemoveBooking}
