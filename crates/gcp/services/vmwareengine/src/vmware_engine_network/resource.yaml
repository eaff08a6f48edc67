kind: VMwareEngineNetwork
message: google.cloud.vmwareengine.v1.VmwareEngineNetwork
mask: {only: [description]}
