kind: VMwareEnginePrivateConnection
message: google.cloud.vmwareengine.v1.PrivateConnection
acronyms: [ID]
mask: {only: [description, routing_mode]}
