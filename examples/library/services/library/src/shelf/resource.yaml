# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: LibraryShelf
message: example.library.v1.Shelf
