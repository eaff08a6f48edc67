kind: NetworkServicesWasmPlugin
message: google.cloud.networkservices.v1.WasmPlugin
acronyms: [ID, URI]
