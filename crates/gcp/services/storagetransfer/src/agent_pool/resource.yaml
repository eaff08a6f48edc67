kind: StorageTransferAgentPool
message: google.storagetransfer.v1.AgentPool
fields:
  bandwidth_limit.limit_mbps: {type: string}
status:
  state: {moveTo: state}
