# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: LibrarySeat
message: example.library.v1.Seat
part: {of: LibraryRoom}
