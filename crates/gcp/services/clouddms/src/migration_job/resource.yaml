kind: CloudDMSMigrationJob
message: google.cloud.clouddms.v1.MigrationJob
crd: {optional: [destinationRef, reverseSSHConnectivity.vmIP, reverseSSHConnectivity.vmPort, sourceRef, type]}
acronyms: [ID, IP, SSH]
health: false
fields:
  cmek_key_name: {name: cmekKeyNameRef, ref: {kind: KMSCryptoKey}}
  destination: {ref: true}
  reverse_ssh_connectivity.vm: {ref: {kind: ComputeInstance, format: "{id}"}}
  reverse_ssh_connectivity.vpc: {ref: {kind: ComputeNetwork}}
  source: {ref: true}
  state: {outputOnly: true}
  vpc_peering_connectivity.vpc: {ref: {kind: ComputeNetwork}}
