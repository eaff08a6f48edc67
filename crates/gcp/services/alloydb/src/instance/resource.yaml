kind: AlloyDBInstance
message: google.cloud.alloydb.v1beta.Instance
crd: {flatStatus: true, optional: [instanceType], otherVersions: [v1alpha1], version: v1beta1}
identity: {legacyStatusField: name}
methods: {extra: [CreateSecondaryInstance]}
fields:
  instance_type: {immutable: true}
status:
  connection_pool_config: {moveTo: observedState.connectionPoolConfig}
  name: {}
  observability_config: {moveTo: observedState.observabilityConfig}
extraFields:
  spec.instanceTypeRef: {ref: {kind: AlloyDBCluster, valueFrom: [spec.clusterType, status.externalRef]}}
