# The npm package that Google's protos come from. krmgen fetches it with `npm pack`, and checks it against this hash.
package: google-proto-files
version: 6.0.1
integrity: sha512-fbvUWVNh3rKGlVFWwlUNF7Sk1Tah0a89q02rLTXsWjbKKHGeuURAa8tl9rvu5TyWny1YiSIo5eDqF260Tai6vQ==
