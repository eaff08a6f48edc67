kind: VMwareEnginePrivateConnection
message: google.cloud.vmwareengine.v1.PrivateConnection
acronyms: [ID]
