apiVersion: library.example.com/v1alpha1
kind: LibraryShelf
metadata:
  name: sf
spec:
  theme: Science fiction
---
apiVersion: library.example.com/v1alpha1
kind: LibraryBook
metadata:
  name: dune
spec:
  shelfRef: {name: sf}
  displayName: Dun
  author: Frank Herbert
