kind: GrafeasNote
message: grafeas.v1.Note
crd: {optional: [package.distribution.cpeURI, package.name]}
acronyms: [ID, IDs, URI, URIs, URL]
extraFields:
  spec.image.fingerprint.v2Name: {ignored: the service sets it}
