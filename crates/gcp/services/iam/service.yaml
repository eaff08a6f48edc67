defaults:
  crd: {version: v1beta1, requireSpec: false}
iam:
  members:
    bigQueryConnectionConnectionRef:
      kind: BigQueryConnectionConnection
      prefix: "serviceAccount:"
      types:
        cloudResource: [status.observedState.cloudResource.serviceAccountID]
        cloudSQL: [status.observedState.cloudSQL.serviceAccountID]
        spark: [status.observedState.spark.serviceAccountID]
    # A sink's writer may be a group, so the value says what it is.
    logSinkRef: {kind: LoggingLogSink, valueFrom: [status.writerIdentity]}
    serviceAccountRef: {kind: IAMServiceAccount, valueFrom: [status.email], prefix: "serviceAccount:"}
    serviceIdentityRef: {kind: ServiceIdentity, valueFrom: [status.email], prefix: "serviceAccount:"}
    sqlInstanceRef: {kind: SQLInstance, valueFrom: [status.serviceAccountEmailAddress], prefix: "serviceAccount:"}

  targets:
    # Their hosts serve the standard methods, as their Discovery documents show and their protos do not.
    APIGatewayAPI: {}
    APIGatewayGateway: {}
    ApigeeEnvironment: {}
    AppHubApplication: {}
    BackupDRManagementServer: {}
    BigQueryRoutine: {http: POST /bigquery/v2}
    BigQueryTable: {http: POST /bigquery/v2}
    CloudDeployDeliveryPipeline: {}
    ColabRuntimeTemplate: {http: POST /v1beta1}
    ContainerAnalysisNote: {http: POST /v1, transport: rest}
    DNSManagedZone: {http: POST /dns/v1}
    DataplexEntryType: {}
    DataplexLake: {}
    DataplexTask: {}
    DataprocCluster: {http: POST /v1}
    DataprocJob: {http: POST /v1}
    DiscoveryEngineDataStore: {transport: rest}
    DiscoveryEngineEngine: {transport: rest}
    EventarcChannel: {}
    EventarcChannelConnection: {}
    EventarcEnrollment: {}
    EventarcGoogleAPISource: {}
    GKEBackupBackupPlan: {}
    GKEBackupRestorePlan: {}
    GrafeasNote: {http: POST /v1, transport: rest}
    IAMWorkloadIdentityPool: {http: POST /v1, transport: rest}
    KMSCryptoKey: {}
    KMSImportJob: {}
    KMSKeyRing: {}
    LoggingLogView: {http: POST /v2, transport: rest}
    MetastoreService: {}
    NetworkManagementConnectivityTest: {}
    NetworkSecurityAuthzPolicy: {}
    NotebookInstance: {}
    PrivateCACAPool: {}
    PrivateCACertificateTemplate: {}
    PubSubSchema: {}
    PubSubSnapshot: {}
    PubSubSubscription: {}
    PubSubTopic: {}
    SecureSourceManagerInstance: {}
    VMwareEnginePrivateCloud: {}
    VertexAIFeatureGroup: {http: POST /v1beta1}
    VertexAIFeatureOnlineStore: {http: POST /v1}
    VertexAIFeaturestore: {http: POST /v1beta1}
    Workstation: {}
    WorkstationConfig: {}

    # The catalog has no kind for these, or its kind does not show the methods or the names that a policy takes.
    AccessContextManagerAccessPolicy:
      service: google.identity.accesscontextmanager.v1.AccessContextManager
      patterns: ["accessPolicies/{policy}"]
    BigtableInstance:
      service: google.bigtable.admin.v2.BigtableInstanceAdmin
      patterns: ["projects/{project}/instances/{instance}"]
    BigtableTable:
      service: google.bigtable.admin.v2.BigtableTableAdmin
      patterns: ["projects/{project}/instances/{instance}/tables/{table}"]
    CloudFunctionsFunction:
      service: google.cloud.functions.v1.CloudFunctionsService
      patterns: ["projects/{project}/locations/{location}/functions/{function}"]
    Organization:
      service: google.cloud.resourcemanager.v3.Organizations
      patterns: ["organizations/{organization}"]
    RunService:
      service: google.cloud.run.v2.Services
      patterns: ["projects/{project}/locations/{location}/services/{service}"]
    SourceRepoRepository:
      service: google.devtools.sourcerepo.v1.SourceRepo
      patterns: ["projects/{project}/repos/{repository=**}"]
    TagsTagValue:
      service: google.cloud.resourcemanager.v3.TagValues
      patterns: ["tagValues/{value}"]
