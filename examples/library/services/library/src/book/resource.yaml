# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: LibraryBook
message: example.library.v1.Book
crd:
  shortNames: [book]
  printerColumns: [{name: Author, jsonPath: .spec.author, type: string}]
fields:
  isbn: {validate: {pattern: "^[0-9]{13}$"}}
  unlock_code: {secret: true}
