kind: LibraryShelf
message: example.library.v1.Shelf
