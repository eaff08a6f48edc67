# With this domain, groups, annotations and the finalizer are Config Connector's.
domain: cnrm.cloud.google.com
configConnector: true
manager:
  name: krmgen-gcp
protos:
  # Made by `krmgen import`, for APIs that have only a Discovery document.
  paths: [protos]
  googleapis: true
runtime:
  path: ../..
# This repository holds none of Google's text. `krmgen crds` renders the descriptions.
comments: false
crdFiles: false
members: [trials]

defaults:
  crd:
    categories: [gcp]
    # Whatever Config Connector's CRDs take, ours must.
    inferValidation: false
    shortNames: ["gcp{singular}", "gcp{plural}"]
  # Config Connector's users expect a removed scalar to keep its value.
  onRemove: keep
  outputs: true
  labels:
    serviceKeys: ["goog-*", "cnrm-lease-*"]

presets:
  # For Compute's kinds whose outputs stand directly under `status`.
  selfLinked:
    crd: {flatStatus: true}
    identity: {legacyStatusField: selfLink}
    mockValues: {self_link: "https://www.googleapis.com/compute/v1/{selfName}"}

# Config Connector's kinds that ours refer to. One that the catalog has too takes its `valueFrom`, `expand`
# and `format` from here, so that a reference gives one value whichever controller has the referent.
# `format: "{name}"` cuts a self link down to the relative name, which is all that most services take.
externalKinds:
  Project:
    apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
    resourceType: cloudresourcemanager.googleapis.com/Project
    pattern: "projects/{project}"
    valueFrom: [spec.resourceID, metadata.name]
    expand: "projects/{project}"
    refNames: [project]
  Folder:
    apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
    resourceType: cloudresourcemanager.googleapis.com/Folder
    pattern: "folders/{folder}"
    valueFrom: [spec.resourceID, status.folderId, status.externalRef]
    expand: "folders/{folder}"
  AccessContextManagerAccessPolicy:
    apiVersion: accesscontextmanager.cnrm.cloud.google.com/v1beta1
    resourceType: accesscontextmanager.googleapis.com/AccessPolicy
    valueFrom: [status.externalRef, status.name]
    expand: "accessPolicies/{policy}"
  AlloyDBBackup:
    apiVersion: alloydb.cnrm.cloud.google.com/v1beta1
    resourceType: alloydb.googleapis.com/Backup
    valueFrom: [status.externalRef, status.name]
  ApigeeEnvironment:
    apiVersion: apigee.cnrm.cloud.google.com/v1beta1
    resourceType: apigee.googleapis.com/Environment
  ApigeeInstance:
    apiVersion: apigee.cnrm.cloud.google.com/v1beta1
    pattern: "organizations/{organization}/instances/{instance}"
  # It has no `pattern`, since its names look like those of Resource Manager's organizations.
  ApigeeOrganization:
    apiVersion: apigee.cnrm.cloud.google.com/v1beta1
    valueFrom: [status.externalRef, status.projectId]
  BigLakeDatabase:
    apiVersion: bigquerybiglake.cnrm.cloud.google.com/v1alpha1
    resourceType: biglake.googleapis.com/Database
  BigQueryDataset:
    apiVersion: bigquery.cnrm.cloud.google.com/v1beta1
    resourceType: bigquery.googleapis.com/Dataset
    valueFrom: &selfLink [status.externalRef, status.selfLink]
    format: "{name}"
    refNames: [dataset]
  BigQueryReservationReservation:
    apiVersion: bigqueryreservation.cnrm.cloud.google.com/v1alpha1
    pattern: "projects/{project}/locations/{location}/reservations/{reservation}"
  BigQueryTable:
    apiVersion: bigquery.cnrm.cloud.google.com/v1beta1
    resourceType: bigquery.googleapis.com/Table
    valueFrom: *selfLink
    format: "{name}"
    refNames: [table]
  BigtableCluster:
    apiVersion: bigtable.cnrm.cloud.google.com/v1alpha1
    pattern: "projects/{project}/instances/{instance}/clusters/{cluster}"
  BigtableInstance:
    apiVersion: bigtable.cnrm.cloud.google.com/v1beta1
    pattern: "projects/{project}/instances/{instance}"
    nameFrom: {path: "instances/{resourceID}"}
  BigtableTable:
    apiVersion: bigtable.cnrm.cloud.google.com/v1beta1
    resourceType: bigtableadmin.googleapis.com/Table
    pattern: "projects/{project}/instances/{instance}/tables/{table}"
    nameFrom:
      parents: {instanceRef: {kind: BigtableInstance, expand: "projects/{project}/instances/{instance}"}}
      path: "tables/{resourceID}"
  CertificateManagerCertificateMap:
    apiVersion: certificatemanager.cnrm.cloud.google.com/v1beta1
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/global/certificateMaps/{resourceID}"}
  CertificateManagerTrustConfig:
    apiVersion: certificatemanager.cnrm.cloud.google.com/v1alpha1
    resourceType: certificatemanager.googleapis.com/TrustConfig
    refNames: [trustConfig]
  CloudDeployTarget:
    apiVersion: clouddeploy.cnrm.cloud.google.com/v1alpha1
    resourceType: clouddeploy.googleapis.com/Target
    format: "{id}"
    refNames: [target]
  CloudFunctionsFunction:
    apiVersion: cloudfunctions.cnrm.cloud.google.com/v1beta1
    resourceType: cloudfunctions.googleapis.com/CloudFunction
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/{region}/functions/{resourceID}"}
  CloudIdentityGroup:
    apiVersion: cloudidentity.cnrm.cloud.google.com/v1beta1
    valueFrom: [status.externalRef, status.name]
  ComputeAddress:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    valueFrom: [status.observedState.address, spec.address]
    refNames: [address]
  ComputeBackendService:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    resourceType: compute.googleapis.com/BackendService
    valueFrom: *selfLink
    format: "{name}"
  ComputeDisk:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    resourceType: compute.googleapis.com/Disk
    valueFrom: *selfLink
    format: "{name}"
  ComputeForwardingRule:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    resourceType: compute.googleapis.com/ForwardingRule
    valueFrom: *selfLink
    format: "{name}"
    refNames: [forwardingRule]
  ComputeHealthCheck:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    valueFrom: *selfLink
    format: "{name}"
  ComputeImage:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    valueFrom: *selfLink
    format: "{name}"
    refNames: [image]
  ComputeInstance:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    valueFrom: *selfLink
    format: "{name}"
  ComputeInterconnectAttachment:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    valueFrom: *selfLink
    format: "{name}"
  ComputeNetwork:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    resourceType: compute.googleapis.com/Network
    valueFrom: *selfLink
    format: "{name}"
    refNames: [network]
  ComputeNetworkAttachment:
    apiVersion: compute.cnrm.cloud.google.com/v1alpha1
    resourceType: compute.googleapis.com/NetworkAttachment
    refNames: [networkAttachment]
  ComputeNodeGroup:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    valueFrom: *selfLink
    format: "{name}"
  ComputeResourcePolicy:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    valueFrom: *selfLink
    format: "{name}"
  ComputeSubnetwork:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    resourceType: compute.googleapis.com/Subnetwork
    valueFrom: *selfLink
    format: "{name}"
    refNames: [subnetwork, subnet]
  ComputeVPNTunnel:
    apiVersion: compute.cnrm.cloud.google.com/v1beta1
    valueFrom: *selfLink
    format: "{name}"
  ContainerCluster:
    apiVersion: container.cnrm.cloud.google.com/v1beta1
    resourceType: container.googleapis.com/Cluster
    valueFrom: *selfLink
    format: "{name}"
    refNames: [gkeCluster, gkeClusterTarget]
  ContainerNodePool:
    apiVersion: container.cnrm.cloud.google.com/v1beta1
    refNames: [nodePool]
  DNSManagedZone:
    apiVersion: dns.cnrm.cloud.google.com/v1beta1
    nameFrom: {path: "managedZones/{resourceID}"}
  DataplexAspectType:
    apiVersion: dataplex.cnrm.cloud.google.com/v1alpha1
    resourceType: dataplex.googleapis.com/AspectType
  DataplexEntryGroup:
    apiVersion: dataplex.cnrm.cloud.google.com/v1alpha1
    resourceType: dataplex.googleapis.com/EntryGroup
  DataprocAutoscalingPolicy:
    apiVersion: dataproc.cnrm.cloud.google.com/v1beta1
    resourceType: dataproc.googleapis.com/AutoscalingPolicy
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/{location}/autoscalingPolicies/{resourceID}"}
  DatastreamPrivateConnection:
    apiVersion: datastream.cnrm.cloud.google.com/v1alpha1
    resourceType: datastream.googleapis.com/PrivateConnection
    pattern: "projects/{project}/locations/{location}/privateConnections/{private_connection}"
  EventarcMessageBus:
    apiVersion: eventarc.cnrm.cloud.google.com/v1alpha1
    resourceType: eventarc.googleapis.com/MessageBus
    plural: eventarcmessagebuses
  GKEHubFeature:
    apiVersion: gkehub.cnrm.cloud.google.com/v1beta1
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/{location}/features/{resourceID}"}
  GKEHubMembership:
    apiVersion: gkehub.cnrm.cloud.google.com/v1beta1
    pattern: "projects/{project}/locations/{location}/memberships/{membership}"
    nameFrom: {path: "locations/{location}/memberships/{resourceID}"}
  GKEHubScope:
    apiVersion: gkehub.cnrm.cloud.google.com/v1alpha1
    resourceType: gkehub.googleapis.com/Scope
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/{location}/scopes/{resourceID}"}
  IAMServiceAccount:
    apiVersion: iam.cnrm.cloud.google.com/v1beta1
    resourceType: iam.googleapis.com/ServiceAccount
    valueFrom: [status.email]
    refNames: [serviceAccount]
  KMSCryptoKey:
    apiVersion: kms.cnrm.cloud.google.com/v1beta1
    resourceType: cloudkms.googleapis.com/CryptoKey
    valueFrom: *selfLink
    refNames: [kmsKey, cryptoKey, encryptionKey, customerManagedKey]
  LoggingLogBucket:
    apiVersion: logging.cnrm.cloud.google.com/v1beta1
    pattern: "projects/{project}/locations/{location}/buckets/{bucket}"
    nameFrom:
      parents:
        billingAccountRef:
          kind: BillingAccount
          apiVersion: billing.cnrm.cloud.google.com/v1alpha1
          expand: "billingAccounts/{account}"
        folderRef: {kind: Folder}
        organizationRef: {expand: "organizations/{organization}"}
        projectRef: {kind: Project}
      path: "locations/{location}/buckets/{resourceID}"
  MonitoringNotificationChannel:
    apiVersion: monitoring.cnrm.cloud.google.com/v1beta1
    valueFrom: [status.externalRef, status.name]
    refNames: [notificationChannel]
  NetworkConnectivityHub:
    apiVersion: networkconnectivity.cnrm.cloud.google.com/v1beta1
    resourceType: networkconnectivity.googleapis.com/Hub
    expand: "projects/{project}/locations/global/hubs/{hub}"
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/global/hubs/{resourceID}"}
  NetworkConnectivityInternalRange:
    apiVersion: networkconnectivity.cnrm.cloud.google.com/v1alpha1
  NetworkSecurityClientTLSPolicy:
    apiVersion: networksecurity.cnrm.cloud.google.com/v1beta1
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/{location}/clientTlsPolicies/{resourceID}"}
  NetworkSecurityInterceptDeploymentGroup:
    apiVersion: networksecurity.cnrm.cloud.google.com/v1alpha1
    resourceType: networksecurity.googleapis.com/InterceptDeploymentGroup
  NetworkSecurityMirroringDeploymentGroup:
    apiVersion: networksecurity.cnrm.cloud.google.com/v1alpha1
    resourceType: networksecurity.googleapis.com/MirroringDeploymentGroup
  NetworkServicesMesh:
    apiVersion: networkservices.cnrm.cloud.google.com/v1beta1
    resourceType: networkservices.googleapis.com/Mesh
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/{location}/meshes/{resourceID}"}
  NetworkSecurityServerTLSPolicy:
    apiVersion: networksecurity.cnrm.cloud.google.com/v1beta1
    resourceType: networksecurity.googleapis.com/ServerTlsPolicy
    refNames: [serverTlsPolicy]
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/{location}/serverTlsPolicies/{resourceID}"}
  PubSubTopic:
    apiVersion: pubsub.cnrm.cloud.google.com/v1beta1
    resourceType: pubsub.googleapis.com/Topic
    refNames: [topic]
  RunService:
    apiVersion: run.cnrm.cloud.google.com/v1beta1
    resourceType: run.googleapis.com/Service
    nameFrom: {parents: {projectRef: {kind: Project}}, path: "locations/{location}/services/{resourceID}"}
  SQLDatabase:
    apiVersion: sql.cnrm.cloud.google.com/v1beta1
    valueFrom: [spec.resourceID, metadata.name]
  SQLInstance:
    apiVersion: sql.cnrm.cloud.google.com/v1beta1
    valueFrom: [status.connectionName, status.externalRef]
  SecretManagerSecretVersion:
    apiVersion: secretmanager.cnrm.cloud.google.com/v1beta1
    resourceType: secretmanager.googleapis.com/SecretVersion
    valueFrom: [status.externalRef, status.name]
    refNames: [secretVersion]
  SourceRepoRepository:
    apiVersion: sourcerepo.cnrm.cloud.google.com/v1beta1
    resourceType: sourcerepo.googleapis.com/Repo
    nameFrom: {path: "repos/{resourceID}"}
  SpannerDatabase:
    apiVersion: spanner.cnrm.cloud.google.com/v1beta1
    resourceType: spanner.googleapis.com/Database
    pattern: "projects/{project}/instances/{instance}/databases/{database}"
    nameFrom:
      parents:
        instanceRef:
          kind: SpannerInstance
          apiVersion: spanner.cnrm.cloud.google.com/v1beta1
          expand: "projects/{project}/instances/{instance}"
      path: "databases/{resourceID}"
  StorageBucket:
    apiVersion: storage.cnrm.cloud.google.com/v1beta1
    resourceType: storage.googleapis.com/Bucket
    valueFrom: [status.externalRef, spec.resourceID, metadata.name]
    format: "{id}"
    refNames: [bucket]
  TagsTagValue:
    apiVersion: tags.cnrm.cloud.google.com/v1beta1
    resourceType: cloudresourcemanager.googleapis.com/TagValue
    valueFrom: [status.externalRef, status.name]
    expand: "tagValues/{value}"
  VPCAccessConnector:
    apiVersion: vpcaccess.cnrm.cloud.google.com/v1beta1
    resourceType: vpcaccess.googleapis.com/Connector
    valueFrom: *selfLink
    refNames: [connector]
  WorkstationCluster:
    apiVersion: workstations.cnrm.cloud.google.com/v1beta1
    pattern: "projects/{project}/locations/{location}/workstationClusters/{workstation_cluster}"
