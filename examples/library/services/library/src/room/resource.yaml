# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: LibraryRoom
message: example.library.v1.Room
fields:
  seats: {omit: internal, because: each is a LibrarySeat}
