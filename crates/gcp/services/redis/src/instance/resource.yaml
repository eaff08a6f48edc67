kind: RedisInstance
message: google.cloud.redis.v1.Instance
crd: {flatStatus: true, optional: [tier], version: v1beta1}
identity: {variables: {location: {name: region}}}
methods: {routes: [{name: UpgradeInstance, fields: [redis_version]}]}
fields:
  authorized_network: {ref: {kind: ComputeNetwork, expand: "projects/{project}/global/networks/{network}"}, immutable: true}
  customer_managed_key: {ref: {kind: KMSCryptoKey}, immutable: true}
  tier: {createDefault: BASIC, immutable: true}
  connect_mode: {immutable: true}
  location_id: {immutable: true}
  alternative_location_id: {immutable: true}
  reserved_ip_range: {immutable: true}
  transit_encryption_mode: {immutable: true}
status:
  maintenance_schedule: {type: list}
extraFields:
  spec.authString: {ignored: the service sets it}
  spec.maintenancePolicy.createTime: {ignored: the service sets it}
  spec.maintenancePolicy.updateTime: {ignored: the service sets it}
  spec.maintenancePolicy.weeklyMaintenanceWindow.duration: {ignored: the service sets it}
  spec.maintenanceSchedule: {ignored: the service sets it, type: [{endTime: string, scheduleDeadlineTime: string, startTime: string}]}
  spec.persistenceConfig.rdbNextSnapshotTime: {ignored: the service sets it}
  status.observedState: {type: {authString: string}}
