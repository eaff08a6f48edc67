kind: VMwareEngineExternalAccessRule
message: google.cloud.vmwareengine.v1.ExternalAccessRule
acronyms: [IP]
